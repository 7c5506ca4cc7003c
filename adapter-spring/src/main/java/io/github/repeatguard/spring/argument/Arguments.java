package io.github.repeatguard.spring.argument;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.net.URI;
import java.security.Principal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpEntity;
import org.springframework.http.RequestEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Says what counts in the key for each argument of one method. */
public final class Arguments {
  /** These differ between a request and its repeat, and say nothing about the work. */
  private static final Set<String> PLUMBING =
      Set.of(
          "com.rabbitmq.client.Channel",
          "jakarta.jms.Session",
          "jakarta.servlet.ServletRequest",
          "jakarta.servlet.ServletResponse",
          "jakarta.servlet.http.HttpSession",
          "jakarta.servlet.http.PushBuilder",
          "java.io.OutputStream",
          "java.io.Writer",
          "org.apache.kafka.clients.consumer.Consumer",
          "org.springframework.http.HttpHeaders",
          "org.springframework.http.server.reactive.ServerHttpRequest",
          "org.springframework.http.server.reactive.ServerHttpResponse",
          "org.springframework.kafka.support.Acknowledgment",
          "org.springframework.messaging.MessageHeaders",
          "org.springframework.messaging.support.MessageHeaderAccessor",
          "org.springframework.security.web.csrf.CsrfToken",
          "org.springframework.ui.Model",
          "org.springframework.ui.ModelMap",
          "org.springframework.validation.Errors",
          "org.springframework.web.bind.support.SessionStatus",
          "org.springframework.web.context.request.WebRequest",
          "org.springframework.web.server.ServerWebExchange",
          "org.springframework.web.server.WebSession",
          "org.springframework.web.util.UriComponentsBuilder");

  /** The caller is in the key's scope already, and its token changes when it is refreshed. */
  private static final Set<String> CALLER_ANNOTATIONS =
      Set.of(
          "org.springframework.security.core.annotation.AuthenticationPrincipal",
          "org.springframework.security.core.annotation.CurrentSecurityContext");

  private static final String AUTHENTICATION = "org.springframework.security.core.Authentication";
  private static final String HEADER = "org.springframework.web.bind.annotation.RequestHeader";
  private static final Set<String> ENTITY = Set.of("org.springframework.http.HttpEntity");

  /** A message's headers change when it is redelivered, so it counts by this part of it. */
  private static final Map<String, String> PAYLOAD_GETTERS =
      Map.of(
          "org.springframework.messaging.Message",
          "getPayload",
          "org.springframework.amqp.core.Message",
          "getBody");

  private enum Kind {
    CONTENT,
    LEFT_OUT,
    PRINCIPAL,
    ENTITY,
    MESSAGE
  }

  private final AnnotatedMethod method;
  private final boolean isHandler;
  private final Map<Parameter, Kind> byParameter = new ConcurrentHashMap<>();
  private final Map<Class<?>, Kind> byClass = new ConcurrentHashMap<>();

  /** Takes a guarded method, and whether it answers web requests. */
  public Arguments(Method method, boolean isHandler) {
    this.method = new AnnotatedMethod(method);
    this.isHandler = isHandler;
  }

  /** Returns what stands for an argument in the key, which is null for plumbing. */
  public @Nullable Object contentOf(Parameter parameter, @Nullable Object argument) {
    if (argument == null) {
      return null;
    }
    return contentOf(byParameter.computeIfAbsent(parameter, this::kindOf), argument);
  }

  private @Nullable Object contentOf(Kind declared, Object argument) {
    Kind kind =
        declared == Kind.CONTENT
            ? byClass.computeIfAbsent(argument.getClass(), Arguments::kindOfClass)
            : declared;
    return switch (kind) {
      case CONTENT -> argument;
      case LEFT_OUT -> null;
      case PRINCIPAL -> ((Principal) argument).getName();
      case ENTITY -> contentOfEntity(argument);
      case MESSAGE -> contentOf(Kind.CONTENT, payloadOf(argument));
    };
  }

  private Kind kindOf(Parameter parameter) {
    int index = List.of(parameter.getDeclaringExecutable().getParameters()).indexOf(parameter);
    // These include the annotations on the methods that this one overrides.
    MergedAnnotations annotations =
        MergedAnnotations.from(method.getMethodParameters()[index].getParameterAnnotations());
    Class<?> type = parameter.getType();
    if (CALLER_ANNOTATIONS.stream().anyMatch(annotations::isPresent)
        || (annotations.isPresent(HEADER) && Map.class.isAssignableFrom(type))) {
      return Kind.LEFT_OUT;
    } else if (type == Principal.class || Supertypes.include(type, Set.of(AUTHENTICATION))) {
      // Outside a handler it may be anybody's, and so is content.
      return isHandler ? Kind.LEFT_OUT : Kind.PRINCIPAL;
    }
    return Kind.CONTENT;
  }

  private static Kind kindOfClass(Class<?> type) {
    if (Supertypes.include(type, PLUMBING)) {
      return Kind.LEFT_OUT;
    } else if (Supertypes.include(type, ENTITY)) {
      return Kind.ENTITY;
    }
    return Supertypes.include(type, PAYLOAD_GETTERS.keySet()) ? Kind.MESSAGE : Kind.CONTENT;
  }

  private List<@Nullable Object> contentOfEntity(Object entity) {
    Object body = ((HttpEntity<?>) entity).getBody();
    URI url = entity instanceof RequestEntity<?> request ? request.getUrl() : null;
    return Arrays.asList(
        url == null ? null : url.getRawPath(),
        url == null ? null : url.getRawQuery(),
        body == null ? null : contentOf(Kind.CONTENT, body));
  }

  private static Object payloadOf(Object message) {
    Class<?> type =
        Supertypes.of(message.getClass()).stream()
            .filter(level -> PAYLOAD_GETTERS.containsKey(level.getName()))
            .findFirst()
            .orElseThrow();
    Method getter = ClassUtils.getMethod(type, requireNonNull(PAYLOAD_GETTERS.get(type.getName())));
    return requireNonNull(ReflectionUtils.invokeMethod(getter, message));
  }
}
