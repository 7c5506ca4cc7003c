package io.github.repeatguard.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.UrlResource;

class PackagingTest {
  /** What the starter's POM requires, with what Spring itself does. */
  private static final String REQUIRED =
      "classes|test-classes|repeatguard-(api|http-core|adapter-\\w+)|spring-(core|jcl|beans|aop|context|expression)"
          + "|spring-boot(-autoconfigure)?|commons-logging|micrometer-(observation|commons)"
          + "|logback-\\w+|slf4j-api";

  private static final String WEB =
      "|spring-web(mvc)?|tomcat-embed-core|jakarta.annotation-api|jspecify"
          + "|spring-boot-(web-server|servlet|tomcat|webmvc|http-converter)";

  @Test
  void theTestsRunOnTheGenerationThatTheBuildMeans() {
    assertThat(SpringBootVersion.getVersion())
        .startsWith(System.getProperty("boot.generation") + ".");
  }

  @EnableAutoConfiguration
  public static class Bare implements Supplier<String> {
    static class Orders {
      @RepeatGuarded(replay = true, window = "10m")
      public int place(List<String> items, Map<String, AnnotationTest.Size> sizes) {
        return RUNS.incrementAndGet();
      }
    }

    private static final AtomicInteger RUNS = new AtomicInteger();

    @Override
    public String get() {
      SpringApplication application = new SpringApplication(Bare.class, Orders.class);
      application.setRegisterShutdownHook(false);
      try (ConfigurableApplicationContext context =
          application.run(
              "--repeatguard.provider=in-memory",
              "--repeatguard.filter.enabled=true",
              "--spring.main.banner-mode=off",
              "--server.address=127.0.0.1",
              "--server.port=0")) {
        Orders orders = context.getBean(Orders.class);
        orders.place(List.of("tea"), Map.of());
        return "runs="
            + orders.place(List.of("tea"), Map.of())
            + " filter="
            + context.containsBean("repeatGuardFilter");
      }
    }

    public static void main(String[] arguments) {
      System.out.println(new Bare().get());
    }
  }

  @Test
  void worksWithNoOptionalLibrary() throws Exception {
    assertThat(runWith(REQUIRED)).contains("runs=1 filter=false");
  }

  @Test
  void worksInAWebApplicationWithNoOtherOptionalLibrary() throws Exception {
    assertThat(runWith(REQUIRED + WEB)).contains("runs=1 filter=true");
  }

  @Test
  void theMetadataNamesEveryProperty() throws IOException {
    String location = "META-INF/spring-configuration-metadata.json";
    URL ours =
        Collections.list(getClass().getClassLoader().getResources(location)).stream()
            .filter(url -> url.toString().contains("adapter-spring"))
            .findAny()
            .orElseThrow();
    String metadata = new UrlResource(ours).getContentAsString(UTF_8);
    assertThat(namesIn("repeatguard", RepeatGuardProperties.class))
        .hasSizeGreaterThan(10)
        .allSatisfy(name -> assertThat(metadata).contains('"' + name + '"'));
  }

  private static Stream<String> namesIn(String prefix, Class<?> type) {
    return !type.isRecord()
        ? Stream.of(prefix.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
        : Stream.of(type.getRecordComponents())
            .flatMap(part -> namesIn(prefix + "." + part.getName(), part.getType()));
  }

  private static String runWith(String jars) throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> new File(entry).getName().matches("(" + jars + ")(-\\d.*\\.jar)?"))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                Bare.class.getName())
            .redirectErrorStream(true)
            .start();
    try {
      return CompletableFuture.supplyAsync(
              () -> child.inputReader(UTF_8).lines().collect(Collectors.joining("\n")))
          .get(2, TimeUnit.MINUTES);
    } finally {
      child.destroyForcibly();
    }
  }
}
