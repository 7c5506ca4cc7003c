package io.github.repeatguard.spring.operations;

import static org.springframework.util.StringUtils.hasText;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import io.github.repeatguard.http.internal.admission.Modes;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.guard.Guard;
import io.github.repeatguard.internal.text.Printable;
import io.github.repeatguard.spi.StoreException;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * The actuator endpoint {@code repeatguard}. It reads keys only as a {@link Status}, so it cannot
 * show a stored result. Boot 3 knows an optional parameter by Spring's own {@code Nullable} alone.
 */
@WebEndpoint(id = "repeatguard")
final class GuardEndpoint {
  private static final String ANYONE = "*";

  private final Supplier<RepeatGuard> guard;
  private final IdempotentKeys idempotentKeys;
  private final String writeRole;

  GuardEndpoint(Supplier<RepeatGuard> guard, IdempotentKeys idempotentKeys, String writeRole) {
    this.guard = guard;
    this.idempotentKeys = idempotentKeys;
    this.writeRole = writeRole;
  }

  /** With no parameter, shows the store. Otherwise it finds the keys of an Idempotency-Key. */
  @ReadOperation
  WebEndpointResponse<Object> storeOrSearch(
      @org.springframework.lang.Nullable @Nullable String idempotencyKey,
      @org.springframework.lang.Nullable @Nullable String user,
      @org.springframework.lang.Nullable @Nullable String tenant,
      @org.springframework.lang.Nullable String @Nullable [] header,
      @org.springframework.lang.Nullable @Nullable String operation) {
    if (idempotencyKey == null && user == null && tenant == null) {
      return store();
    } else if (!hasText(idempotencyKey) || !hasText(user)) {
      return error(
          400,
          "A search needs idempotencyKey and user. An anonymous caller's key is found only"
              + " by its reference, which is in the refusal and in the log.");
    }
    String work = hasText(operation) ? operation.strip() : Modes.BY_KEY;
    List<String> headers = header == null ? List.of() : List.of(header);
    return answer(
        () ->
            search(
                idempotentKeys.referencesOf(work, idempotencyKey, user.strip(), tenant, headers)));
  }

  @ReadOperation
  WebEndpointResponse<Object> key(@Selector String reference) {
    return answer(
        () -> {
          Key key = Key.parse(reference);
          return describe(key).map(GuardEndpoint::ok).orElseGet(() -> free(key));
        });
  }

  @DeleteOperation
  WebEndpointResponse<Object> release(
      SecurityContext caller,
      @Selector String reference,
      @org.springframework.lang.Nullable @Nullable Boolean force) {
    return write(caller, "release", reference, key -> release(key, Boolean.TRUE.equals(force)));
  }

  /** Asks for the state in a JSON body, which a form on another site cannot send. */
  @WriteOperation
  WebEndpointResponse<Object> markDone(
      SecurityContext caller, @Selector String reference, String state) {
    return write(caller, "mark done", reference, key -> markDone(key, state));
  }

  private WebEndpointResponse<Object> store() {
    Map<String, Object> store = new TreeMap<>();
    if (guard.get() instanceof Guard own) {
      store.putAll(own.describeStore());
    }
    try {
      guard.get().ping();
      store.put("status", "UP");
    } catch (StoreException e) {
      store.putAll(Map.of("status", "DOWN", "error", String.valueOf(e.getMessage())));
    }
    return ok(store);
  }

  private WebEndpointResponse<Object> search(Set<String> references) {
    List<Map<String, Object>> found =
        references.stream().flatMap(reference -> describe(Key.parse(reference)).stream()).toList();
    return found.isEmpty()
        ? error(
            404,
            "No such key is taken. A request that had a tenant needs the parameter tenant or"
                + " header, and one that only @RepeatGuarded guards needs operation.")
        : ok(Map.of("keys", found));
  }

  private Optional<Map<String, Object>> describe(Key key) {
    return guard
        .get()
        .inspect(key)
        .map(
            status ->
                new TreeMap<>(
                    Map.of(
                        "reference", key.reference(),
                        "state", status.state().name(),
                        "since", status.since().toString(),
                        "host", status.host())));
  }

  private WebEndpointResponse<Object> release(Key key, boolean force) {
    Status.State state = guard.get().inspect(key).map(Status::state).orElse(null);
    if (state == Status.State.RUNNING && !force) {
      return error(
          409, "Its holder is still at work, so a retry would run beside it. Add ?force=true.");
    }
    return state != null && guard.get().forceRelease(key) ? changed(state, "FREE") : free(key);
  }

  private WebEndpointResponse<Object> markDone(Key key, String state) {
    if (!state.strip().equalsIgnoreCase(Status.State.DONE.name())) {
      return error(400, "The state must be DONE. To release the key, send DELETE.");
    } else if (guard.get().markDone(key)) {
      return changed(Status.State.IN_DOUBT, Status.State.DONE.name());
    }
    return guard
        .get()
        .inspect(key)
        .map(now -> error(409, "The key is " + now.state() + ", and not in doubt."))
        .orElseGet(() -> free(key));
  }

  /** Logs every attempt, since one that the store failed may still have applied. */
  private WebEndpointResponse<Object> write(
      SecurityContext caller,
      String verb,
      String reference,
      Function<Key, WebEndpointResponse<Object>> change) {
    return answer(
        () -> {
          Key key = Key.parse(reference);
          WebEndpointResponse<Object> reply =
              mayWrite(caller) ? answer(() -> change.apply(key)) : forbidden();
          Principal who = caller.getPrincipal();
          Log.warn(
              "%s asked the endpoint to %s %s: %s %s"
                  .formatted(
                      who == null ? "An anonymous caller" : "User " + Printable.of(who.getName()),
                      verb,
                      key.reference(),
                      reply.getStatus(),
                      reply.getBody()));
          return reply;
        });
  }

  private boolean mayWrite(SecurityContext caller) {
    return writeRole.equals(ANYONE)
        || (!writeRole.isEmpty()
            && caller.getPrincipal() != null
            && caller.isUserInRole(writeRole));
  }

  private static WebEndpointResponse<Object> forbidden() {
    return error(403, "Changing a key needs the role that repeatguard.endpoint.write-role names.");
  }

  private static WebEndpointResponse<Object> changed(Status.State was, String state) {
    return ok(new TreeMap<>(Map.of("state", state, "was", was.name())));
  }

  private static WebEndpointResponse<Object> free(Key key) {
    return error(404, key.reference() + " is free: it has expired, or was never taken.");
  }

  private static WebEndpointResponse<Object> ok(Map<String, Object> body) {
    return new WebEndpointResponse<>(body);
  }

  private static WebEndpointResponse<Object> error(int status, @Nullable String reason) {
    return new WebEndpointResponse<>(Map.of("error", String.valueOf(reason)), status);
  }

  /** Turns a bad request or a store failure into JSON, since Boot's error page hides the reason. */
  private static WebEndpointResponse<Object> answer(Supplier<WebEndpointResponse<Object>> work) {
    try {
      return work.get();
    } catch (IllegalArgumentException e) {
      return error(400, e.getMessage());
    } catch (StoreException e) {
      return error(503, e.getMessage());
    }
  }
}
