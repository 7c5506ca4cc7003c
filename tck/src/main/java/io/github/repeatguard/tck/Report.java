package io.github.repeatguard.tck;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.github.repeatguard.tck.Verdict.Status;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;

/** The verdicts of one run, and the bounds that they were judged by. */
record Report(List<Verdict> verdicts, Duration expirySlack, Duration purgeTime, Duration took) {
  /** Returns a line for each rule, and below it one for each case that did not simply pass. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    verdicts.stream()
        .collect(groupingBy(verdict -> verdict.check().rule(), TreeMap::new, toList()))
        .forEach(
            (rule, cases) -> {
              text.append("%-4s %-14s %s\n".formatted(rule.number, summary(cases), rule.statement));
              cases.stream()
                  .filter(verdict -> !verdict.detail().isEmpty())
                  .filter(verdict -> verdict.status() != Status.NOT_OFFERED)
                  .forEach(verdict -> text.append(remark(verdict).indent(7)));
            });
    text.append(widened("expiry slack", expirySlack, LockProviderTck.EXPIRY_SLACK));
    text.append(widened("purge time", purgeTime, LockProviderTck.PURGE_TIME));
    verdicts.stream()
        .filter(verdict -> verdict.status() == Status.NOT_OFFERED)
        .map(Verdict::detail)
        .distinct()
        .forEach(reason -> text.append("Not offered: ").append(reason).append('\n'));
    return text
        + "Cases: %s passed, %s failed, %s not checked, %s not offered, in %s s"
            .formatted(
                count(verdicts, Status.PASSED),
                count(verdicts, Status.FAILED),
                count(verdicts, Status.NOT_CHECKED) + count(verdicts, Status.EXCUSED),
                count(verdicts, Status.NOT_OFFERED),
                took.toSeconds());
  }

  long failures(boolean requireEveryRule) {
    return verdicts.stream().filter(verdict -> verdict.fails(requireEveryRule)).count();
  }

  private static String remark(Verdict verdict) {
    return summary(List.of(verdict)) + ": " + verdict.check().title() + ": " + verdict.detail();
  }

  private static String summary(List<Verdict> cases) {
    if (count(cases, Status.FAILED) > 0) {
      return "FAILED";
    } else if (count(cases, Status.NOT_OFFERED) > 0) {
      return "not offered";
    }
    long passed = count(cases, Status.PASSED);
    return passed == cases.size() ? "passed" : passed == 0 ? "not checked" : "partly checked";
  }

  private static String widened(String bound, Duration declared, Duration contract) {
    return declared.compareTo(contract) <= 0
        ? ""
        : "Widened: the %s is %s ms, where the contract has %s ms\n"
            .formatted(bound, declared.toMillis(), contract.toMillis());
  }

  private static long count(List<Verdict> cases, Status status) {
    return cases.stream().filter(verdict -> verdict.status() == status).count();
  }
}
