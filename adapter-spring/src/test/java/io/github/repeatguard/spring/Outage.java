package io.github.repeatguard.spring;

import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;

/** One node's link to an in-memory store, which a test can cut. */
final class Outage implements InvocationHandler {
  final AtomicInteger failedCalls = new AtomicInteger();
  final AtomicInteger calls = new AtomicInteger();
  volatile boolean down;
  volatile Runnable afterCall = () -> {};
  private final LockProvider store;

  Outage(InMemoryLockProvider store) {
    this.store = store.newClient();
  }

  LockProvider provider() {
    return (LockProvider)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {LockProvider.class}, this);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (arguments != null && arguments[0] instanceof String) {
      calls.incrementAndGet();
      if (down) {
        failedCalls.incrementAndGet();
        throw new StoreException("The store is down");
      }
    }
    try {
      return method.isDefault() && arguments != null
          ? InvocationHandler.invokeDefault(proxy, method, arguments)
          : method.invoke(store, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    } finally {
      afterCall.run();
    }
  }
}
