package io.github.repeatguard.tck;

import org.jspecify.annotations.Nullable;

/** What became of a case. The detail of one that passed says why it took several trials. */
record Verdict(Check check, Status status, String detail, @Nullable Throwable cause) {
  enum Status {
    PASSED,
    FAILED,
    NOT_CHECKED,
    /** Not checked, for a reason that is out of the author's hands. */
    EXCUSED,
    /** The rule is for an optional ability that the provider lacks. */
    NOT_OFFERED
  }

  boolean fails(boolean requireEveryRule) {
    return status == Status.FAILED || (requireEveryRule && status == Status.NOT_CHECKED);
  }

  String message() {
    return "Rule %s (%s) %s in the case \"%s\": %s"
        .formatted(
            check.rule().number,
            check.rule().statement,
            status == Status.FAILED ? "is broken" : "was not checked",
            check.title(),
            detail);
  }
}
