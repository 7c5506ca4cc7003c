package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuarded;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;

class MethodSecurityTest {
  @EnableMethodSecurity
  static class Refunds {
    @PreAuthorize("hasRole('CLERK')")
    @RepeatGuarded(replay = true, perCaller = false)
    public String refund(Object order) {
      return UUID.randomUUID().toString();
    }

    @RepeatGuarded(replay = true)
    public String statement(String month) {
      return UUID.randomUUID().toString();
    }
  }

  private static final ApplicationContextRunner SECURED =
      IN_MEMORY.withUserConfiguration(Refunds.class);

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @Test
  void aDeniedCallerTakesNoKeyAndGetsNoReplay() {
    SECURED.run(
        context -> {
          Refunds refunds = context.getBean(Refunds.class);
          signIn("ann", "ROLE_GUEST");
          assertThatThrownBy(() -> refunds.refund("1")).isInstanceOf(AccessDeniedException.class);
          signIn("ann", "ROLE_CLERK");
          assertThat(refunds.refund("1")).isEqualTo(refunds.refund("1"));
          signIn("ann", "ROLE_GUEST");
          assertThatThrownBy(() -> refunds.refund("1")).isInstanceOf(AccessDeniedException.class);
        });
  }

  @Test
  void aDenialComesBeforeAnErrorInTheKey() {
    SECURED.run(
        context -> {
          Refunds refunds = context.getBean(Refunds.class);
          signIn("ann", "ROLE_GUEST");
          assertThatThrownBy(() -> refunds.refund(new Object()))
              .isInstanceOf(AccessDeniedException.class);
          signIn("ann", "ROLE_CLERK");
          assertThatThrownBy(() -> refunds.refund(new Object())).hasMessageContaining("order");
        });
  }

  @Test
  void usersAreKeptApartOutsideAWebRequestToo() {
    SECURED.run(
        context -> {
          Refunds refunds = context.getBean(Refunds.class);
          signIn("ann", "ROLE_CLERK");
          String anns = refunds.statement("May");
          refunds.refund("1");
          signIn("bob", "ROLE_CLERK");
          assertThat(refunds.statement("May")).isNotEqualTo(anns);
          Contexts.assertRepeat(() -> refunds.refund("1"));
        });
  }

  private static void signIn(String user, String role) {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken(user, "", role));
  }
}
