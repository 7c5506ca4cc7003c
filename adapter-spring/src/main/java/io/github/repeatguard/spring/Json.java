package io.github.repeatguard.spring;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** The application's JSON mapper, of either Jackson generation. */
interface Json {
  byte[] write(Object value, Type type) throws IOException;

  Object read(byte[] json, Type type) throws IOException;

  /** Reads maps, lists and values, and rounds no number. */
  Object readExactly(String json) throws IOException;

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
      return mapper.writerFor(mapper.constructType(type)).writeValueAsBytes(value);
    }

    @Override
    public Object readExactly(String json) {
      return mapper
          .readerFor(Object.class)
          .with(tools.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .readValue(json);
    }

    @Override
    public Object read(byte[] json, Type type) {
      return mapper.readValue(json, mapper.constructType(type));
    }
  }

  record Jackson2(ObjectMapper mapper) implements Json {
    static @Nullable Json of(BeanFactory beans) {
      ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfUnique();
      return mapper == null ? null : new Jackson2(mapper);
    }

    @Override
    public byte[] write(Object value, Type type) throws IOException {
      return mapper.writerFor(mapper.constructType(type)).writeValueAsBytes(value);
    }

    @Override
    public Object readExactly(String json) throws IOException {
      return mapper
          .readerFor(Object.class)
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .readValue(json);
    }

    @Override
    public Object read(byte[] json, Type type) throws IOException {
      return mapper.readValue(json, mapper.constructType(type));
    }
  }
}
