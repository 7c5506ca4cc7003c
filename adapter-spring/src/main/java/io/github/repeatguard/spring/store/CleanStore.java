package io.github.repeatguard.spring.store;

import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Empties the in-memory store before each test, since Spring keeps one context for many. */
final class CleanStore implements TestExecutionListener, Ordered {
  /** After the context is set up, and before {@code @Sql} scripts and a test's transaction. */
  @Override
  public int getOrder() {
    return 3500;
  }

  @Override
  public void beforeTestMethod(TestContext test) {
    if (test.hasApplicationContext()) {
      ApplicationContext context = test.getApplicationContext();
      context.getBeanProvider(ChosenStore.class).ifAvailable(ChosenStore::clearIfInMemory);
    }
  }
}
