package io.github.repeatguard.spring.advice;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.Declaration;
import io.github.repeatguard.spring.web.Callers;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Knows a context's guarded classes, and stops start-up if one of them would go unguarded. */
final class GuardedBeans implements BeanFactoryPostProcessor, SmartInitializingSingleton {
  private final Map<Class<?>, GuardedClass> classes = new ConcurrentHashMap<>();

  private final Map<String, GuardedClass> annotated = new ConcurrentHashMap<>();
  private final Set<String> arranged = ConcurrentHashMap.newKeySet();
  private volatile @Nullable ConfigurableListableBeanFactory beans;
  private volatile boolean started;
  private final SingletonSupplier<RepeatGuard> guard =
      SingletonSupplier.of(() -> requireNonNull(beans).getBean(RepeatGuard.class));

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
    beans = factory;
    // Added by hand, so that it also sees the beans that are created too early for a proxy.
    factory.addBeanPostProcessor(
        new BeanPostProcessor() {
          @Override
          public Object postProcessBeforeInitialization(Object bean, String name) {
            GuardedClass type = classOf(bean.getClass());
            if (type.hasAnnotation() && !started) {
              annotated.put(name, type);
            }
            return bean;
          }
        });
  }

  /** Reads a class once, and throws if an annotation in it cannot take effect. */
  GuardedClass classOf(Class<?> type) {
    return classes.computeIfAbsent(
        ClassUtils.getUserClass(type), user -> new GuardedClass(user, this::entranceOf));
  }

  void arranged(String name, GuardedClass type) {
    if (started) {
      type.resolve();
    } else {
      arranged.add(name);
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    ConfigurableListableBeanFactory factory = requireNonNull(beans);
    // Lazy and scoped beans do not exist yet, but their classes are known.
    for (String name : factory.getBeanDefinitionNames()) {
      Class<?> type =
          factory.getBeanDefinition(name).isAbstract() ? null : factory.getType(name, false);
      if (type != null
          && !Modifier.isAbstract(type.getModifiers())
          && !factory.containsSingleton(name)) {
        classOf(type);
      }
    }
    annotated.forEach(
        (name, type) -> {
          if (!arranged.contains(name)) {
            throw type.refusal(
                "the bean '"
                    + name
                    + "' got no proxy. It is an aspect, or a BeanPostProcessor or an advisor needs"
                    + " it too early; inject it there with @Lazy");
          }
        });
    started = true;
    if (classes.values().stream().anyMatch(GuardedClass::hasAnnotation)) {
      // A closing context hands out no beans, and the first call may come from a queued task then.
      var unused = guard();
    }
    List.copyOf(classes.values()).forEach(GuardedClass::resolve);
  }

  RepeatGuard guard() {
    return guard.obtain();
  }

  private Entrance entranceOf(Declaration declaration) {
    ConfigurableListableBeanFactory factory = requireNonNull(beans);
    BeanMethod method = new BeanMethod(declaration, factory, this::guard);
    Transactional.checkRollbackRules(method);
    Entrance special = listenerOrJob(method);
    if (declaration.isReactive()) {
      if (special != null) {
        throw new IllegalArgumentException(
            "a listener or a scheduled method cannot return a Mono or suspend; let it block, or"
                + " return a CompletableFuture");
      }
      return new MonoMethod(method);
    } else if (special != null) {
      return special;
    }
    Callers.of(factory).check(method.method());
    return new PlainMethod(method);
  }

  private static @Nullable Entrance listenerOrJob(BeanMethod method) {
    for (Entrance.Factory kind : method.beans().getBeanProvider(Entrance.Factory.class)) {
      Entrance entrance = kind.entranceOf(method);
      if (entrance != null) {
        return entrance;
      }
    }
    return ScheduledJob.of(method);
  }
}
