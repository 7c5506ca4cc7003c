package io.github.repeatguard.tck;

/** A case lacks something that it needs. */
final class NotChecked extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final Verdict.Status status;

  NotChecked(String reason) {
    this(reason, Verdict.Status.NOT_CHECKED);
  }

  private NotChecked(String reason, Verdict.Status status) {
    super(reason);
    this.status = status;
  }

  static NotChecked without(String hook) {
    return new NotChecked("it needs the hook " + hook);
  }

  static NotChecked notOffered(String reason) {
    return new NotChecked(reason, Verdict.Status.NOT_OFFERED);
  }

  static NotChecked excused(String reason) {
    return new NotChecked(reason, Verdict.Status.EXCUSED);
  }
}
