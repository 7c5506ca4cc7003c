package io.github.repeatguard.spring.advice;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.RollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** What the advice needs to know of Spring's transactions. It also works without that library. */
final class Transactional {
  static final boolean PRESENT =
      ClassUtils.isPresent(
          "org.springframework.transaction.TransactionDefinition",
          Transactional.class.getClassLoader());

  private Transactional() {}

  static boolean isActive() {
    return PRESENT && TransactionSynchronizationManager.isActualTransactionActive();
  }

  /** Throws if the method declares an exception on which Spring commits, unless it says so. */
  static void checkRollbackRules(BeanMethod method) {
    if (!PRESENT) {
      return;
    }
    for (TransactionAttributeSource source :
        method.beans().getBeanProvider(TransactionAttributeSource.class)) {
      if (source.getTransactionAttribute(method.method(), method.declaration().targetClass())
              instanceof RuleBasedTransactionAttribute rules
          && !rules.isReadOnly()
          && rules.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NOT_SUPPORTED
          && rules.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NEVER) {
        for (Class<?> declared : method.method().getExceptionTypes()) {
          check(declared == Throwable.class ? Exception.class : declared, rules.getRollbackRules());
        }
      }
    }
  }

  /**
   * Throws if a reactive method's transaction is bound to a thread, and so over before its work.
   */
  static void checkReactive(BeanMethod method) {
    if (!PRESENT) {
      return;
    }
    ConfigurableListableBeanFactory beans = method.beans();
    for (TransactionAttributeSource source :
        beans.getBeanProvider(TransactionAttributeSource.class)) {
      TransactionAttribute attribute =
          source.getTransactionAttribute(method.method(), method.declaration().targetClass());
      if (attribute == null) {
        continue;
      }
      String name = attribute.getQualifier();
      Object manager =
          StringUtils.hasText(name)
              ? BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                  beans, TransactionManager.class, name)
              : beans.getBeanProvider(TransactionManager.class).getIfUnique();
      if (manager instanceof PlatformTransactionManager) {
        throw new IllegalArgumentException(
            "its @Transactional is a blocking one, which would end before the work of a Mono or a"
                + " suspending function starts; use a ReactiveTransactionManager, or move the"
                + " transaction to a method that blocks");
      }
    }
  }

  private static void check(Class<?> thrown, List<RollbackRuleAttribute> rules) {
    if (RuntimeException.class.isAssignableFrom(thrown) || Error.class.isAssignableFrom(thrown)) {
      return;
    }
    boolean named =
        Stream.<Class<?>>iterate(thrown, type -> type != Object.class, Class::getSuperclass)
            .anyMatch(
                type ->
                    rules.stream()
                        .anyMatch(rule -> type.getName().contains(rule.getExceptionName())));
    if (!named) {
      throw new IllegalArgumentException(
          String.format(
              "Spring commits when it throws %1$s, so a retry could repeat its work. Write"
                  + " @Transactional(rollbackFor = %1$s.class) to undo the work and free the key, or"
                  + " @Transactional(noRollbackFor = %1$s.class) to commit it and leave the key in"
                  + " doubt",
              thrown.getSimpleName()));
    }
  }
}
