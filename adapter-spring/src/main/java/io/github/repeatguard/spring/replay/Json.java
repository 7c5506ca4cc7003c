package io.github.repeatguard.spring.replay;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

/** The application's JSON mapper, of either Jackson generation. */
interface Json {
  /** Writes a value to be read again, so a time keeps its zone. */
  byte[] write(Object value, Type type) throws IOException;

  Object read(byte[] json, Type type) throws IOException;

  /**
   * Writes a value as Spring does for a response, where only a container's declared type counts.
   */
  String render(Object value, Type declared, @Nullable Class<?> view) throws IOException;

  /** Returns an object that this mapper writes as that very JSON. */
  Object verbatim(String json);

  /** Returns the mapper bean, Jackson 3's before Jackson 2's as in Boot 4, or null with neither. */
  static @Nullable Json of(ConfigurableListableBeanFactory beans) {
    ClassLoader loader = beans.getBeanClassLoader();
    Json json = null;
    if (ClassUtils.isPresent("tools.jackson.databind.ObjectMapper", loader)) {
      json = Jackson3.of(beans);
    }
    if (json == null
        && ClassUtils.isPresent("com.fasterxml.jackson.databind.ObjectMapper", loader)) {
      json = Jackson2.of(beans);
    }
    return json;
  }

  record Jackson3(JsonMapper mapper) implements Json {
    static @Nullable Json of(BeanFactory beans) {
      JsonMapper mapper = beans.getBeanProvider(JsonMapper.class).getIfUnique();
      return mapper == null ? null : new Jackson3(mapper);
    }

    @Override
    public byte[] write(Object value, Type type) {
      return mapper
          .writerFor(mapper.constructType(type))
          .with(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
          .without(DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
          .writeValueAsBytes(value);
    }

    @Override
    public Object read(byte[] json, Type type) {
      return mapper
          .readerFor(mapper.constructType(type))
          .without(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .readValue(json);
    }

    @Override
    public String render(Object value, Type declared, @Nullable Class<?> view) {
      var type = mapper.constructType(declared);
      var writer = view == null ? mapper.writer() : mapper.writerWithView(view);
      return (type.isContainerType() ? writer.forType(type) : writer).writeValueAsString(value);
    }

    @Override
    public Object verbatim(String json) {
      return new tools.jackson.databind.util.RawValue(json);
    }
  }

  record Jackson2(ObjectMapper mapper) implements Json {
    static @Nullable Json of(BeanFactory beans) {
      ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfUnique();
      return mapper == null ? null : new Jackson2(mapper);
    }

    @Override
    public byte[] write(Object value, Type type) throws IOException {
      return mapper
          .writerFor(mapper.constructType(type))
          .with(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
          .without(SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
          .writeValueAsBytes(value);
    }

    @Override
    public Object read(byte[] json, Type type) throws IOException {
      return mapper
          .readerFor(mapper.constructType(type))
          .without(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .readValue(json);
    }

    @Override
    public String render(Object value, Type declared, @Nullable Class<?> view) throws IOException {
      var type = mapper.constructType(declared);
      var writer = view == null ? mapper.writer() : mapper.writerWithView(view);
      return (type.isContainerType() ? writer.forType(type) : writer).writeValueAsString(value);
    }

    @Override
    public Object verbatim(String json) {
      return new RawValue(json);
    }
  }
}
