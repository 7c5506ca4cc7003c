package io.github.repeatguard.spring.replay;

import io.github.repeatguard.Codec;
import io.github.repeatguard.internal.type.Supertypes;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.http.ResponseEntity;

/** Chooses how one method's results are replayed through the application's JSON mapper. */
public final class JsonResults {
  private static final String ENTITY = "org.springframework.http.ResponseEntity";
  private static final String BODY = "org.springframework.web.bind.annotation.ResponseBody";
  private static final String VIEW = "com.fasterxml.jackson.annotation.JsonView";

  /** These look into a result after the guard has returned it, so they need the real object. */
  private static final Set<String> INSPECTING =
      Set.of(
          "org.springframework.security.access.prepost.PostAuthorize",
          "org.springframework.security.access.prepost.PostFilter",
          "org.springframework.security.authorization.method.AuthorizeReturnObject");

  /** Writing one of these would use it up before its caller gets it, or lose its meaning. */
  private static final Set<String> NOT_DATA =
      Set.of(
          "java.io.Closeable",
          "java.util.Iterator",
          "java.util.stream.BaseStream",
          "org.springframework.core.io.InputStreamSource",
          "org.springframework.http.HttpEntity",
          "org.springframework.http.converter.json.MappingJacksonValue",
          "org.springframework.web.servlet.ModelAndView",
          "org.springframework.web.servlet.View");

  private final Method method;
  private final boolean isHandler;
  private final ConfigurableListableBeanFactory beans;

  /** Takes a guarded method, and whether it answers web requests. */
  public JsonResults(Method method, boolean isHandler, ConfigurableListableBeanFactory beans) {
    this.method = method;
    this.isHandler = isHandler;
    this.beans = beans;
  }

  /**
   * Returns the codec for the method's result, or null for a type that JSON cannot bring back.
   *
   * @param type the return type, or that of the value of a future or the like
   */
  public @Nullable Codec<?> codecFor(ResolvableType type, Class<?> targetClass) {
    boolean isEntity = type.toClass().getName().equals(ENTITY);
    ResolvableType data = isEntity ? type.getGeneric(0) : type;
    boolean isUntyped = data.toClass() == Object.class;
    MergedAnnotations onMethod = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    MergedAnnotations onClass = MergedAnnotations.from(targetClass, SearchStrategy.TYPE_HIERARCHY);
    boolean goesToClient =
        isHandler
            && (isEntity || onMethod.isPresent(BODY) || onClass.isPresent(BODY))
            && INSPECTING.stream().noneMatch(a -> onMethod.isPresent(a) || onClass.isPresent(a));
    if ((isUntyped && !isEntity && !goesToClient) || Supertypes.include(data.toClass(), NOT_DATA)) {
      return null;
    }
    Json json = Json.of(beans);
    if (json == null) {
      throw new IllegalArgumentException(
          "replaying a " + type + " needs one Jackson mapper bean; add Spring Boot's JSON starter");
    }
    Type declared = isUntyped ? Object.class : data.getType();
    Codec<Object> body = new EqualCopy(json, declared);
    if (goesToClient) {
      Class<?> view =
          onMethod.get(VIEW).getValue("value", Class[].class).map(all -> all[0]).orElse(null);
      body = new SameJson(json, declared, view, kept -> deliver(kept, data.toClass()));
    } else if (isUntyped && !isHandler) {
      // Such a response is on its way to a handler, and its body promises no class.
      body = new SameJson(json, declared, null, kept -> kept);
    }
    if (isEntity) {
      return new StoredEntity(json, body);
    }
    return isUntyped ? new EntityOrBody(new StoredEntity(json, body), body) : body;
  }

  /** Throws for a result that must not be written as JSON. */
  static void requireData(Object result) throws IOException {
    Class<?> type = result.getClass();
    if (Supertypes.include(type, NOT_DATA)) {
      throw new IOException("A " + type.getName() + " is not data that JSON can hold");
    }
  }

  /** Returns what stands for kept JSON as the handler's result, or as its entity's body. */
  private Object deliver(Object kept, Class<?> declared) throws IOException {
    boolean isMvc = beans.containsBean(ReplayConfiguration.MVC_ADVICE);
    Class<?> returned = method.getReturnType();
    // Inside a ResponseEntity or a future, no cast checks the body's class.
    boolean anyClassFits = returned == Object.class || !returned.isAssignableFrom(declared);
    // WebFlux writes a container as its declared type, whatever it is given.
    boolean isContainer =
        declared.isArray()
            || Stream.of(Collection.class, Map.class).anyMatch(c -> c.isAssignableFrom(declared));
    if (anyClassFits && (isMvc || !isContainer)) {
      return kept;
    } else if (isMvc && KeptJsonAdvice.isAnswering(method)) {
      return KeptJsonAdvice.standInFor(kept, declared);
    }
    throw new IOException("Only the JSON of the result was kept, and this caller needs an object");
  }

  /** For a handler that is declared to return Object, which may be a ResponseEntity or a body. */
  private record EntityOrBody(Codec<Object> entity, Codec<Object> body) implements Codec<Object> {
    private static final byte ENTITY_MARK = '=';

    @Override
    public byte[] encode(Object result) throws Exception {
      if (!(result instanceof ResponseEntity<?>)) {
        return body.encode(result);
      }
      byte[] stored = entity.encode(result);
      return ByteBuffer.allocate(1 + stored.length).put(ENTITY_MARK).put(stored).array();
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
      return bytes[0] == ENTITY_MARK
          ? entity.decode(Arrays.copyOfRange(bytes, 1, bytes.length))
          : body.decode(bytes);
    }
  }
}
