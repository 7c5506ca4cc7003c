package io.github.repeatguard.servlet;

import jakarta.servlet.AsyncEvent;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/**
 * Jetty drops a request's time-out if it fires before the thread that scheduled it has noted the
 * task. That takes only a short stall with the tests' time-outs, and the request then never ends.
 */
final class JettyTimer extends ScheduledExecutorScheduler {
  @Override
  public Task schedule(Runnable task, long delay, TimeUnit unit) {
    return super.schedule(
        () -> {
          if (task instanceof AsyncEvent timeout) {
            // This waits for the request's lock, which that thread holds until it is through.
            var unused = timeout.getAsyncContext().getTimeout();
          }
          task.run();
        },
        delay,
        unit);
  }
}
