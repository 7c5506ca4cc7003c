package io.github.repeatguard.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the README and the manual in step with the code. */
class ManualTest {
  private static final Path ROOT = Path.of("../..");

  private static List<Path> files(String suffix) throws IOException {
    List<Path> found = new ArrayList<>();
    collect(ROOT, suffix, found);
    assertThat(found).isNotEmpty();
    return found;
  }

  // Other modules' build folders change while this runs, so they are never entered.
  private static void collect(Path folder, String suffix, List<Path> found) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        if (name.endsWith(suffix)) {
          found.add(entry);
        } else if (Files.isDirectory(entry) && !name.equals("target") && !name.startsWith(".")) {
          collect(entry, suffix, found);
        }
      }
    }
  }

  private static List<String> matches(String regex, Path page) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(page))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static String bare(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("import "))
        .collect(joining("\n"));
  }

  @Test
  void everyJavaSampleIsAnExcerptOfCodeThatTheBuildCompiles() throws IOException {
    List<String> sources = new ArrayList<>();
    for (Path source : files(".java")) {
      sources.add(bare(Files.readString(source)));
    }
    List<String> strays = new ArrayList<>();
    for (Path page : files(".md")) {
      for (String sample : matches("(?s)```java\n(.*?)```", page)) {
        String code = bare(sample);
        if (sources.stream().noneMatch(source -> source.contains(code))) {
          strays.add(page + ":\n" + sample);
        }
      }
    }
    assertThat(strays).isEmpty();
  }

  @Test
  void theExamplePagesShowWholeFilesWithTheirImports() throws IOException {
    List<String> sources = new ArrayList<>();
    for (String suffix : List.of(".java", ".properties", ".sql")) {
      for (Path source : files(suffix)) {
        sources.add(Files.readString(source));
      }
    }
    for (String name :
        List.of("http-api", "form", "transaction", "consumer", "job", "plain-java")) {
      Path page = ROOT.resolve("docs/examples/" + name + ".md");
      List<String> shown =
          matches("(?s)```(?:properties\n|sql\n|java\n(?=package ))(.*?)```", page);
      assertThat(shown).as(name).anyMatch(file -> file.contains("void main("));
      assertThat(shown).as(name).allMatch(sources::contains);
    }
  }

  @Test
  void everyLinkInTheProjectLeadsSomewhere() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : files(".md")) {
      for (String link : matches("]\\((?!https?:)([^) ]+)\\)", page)) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
          broken.add(page + " -> " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<String> anchors(Path page) throws IOException {
    return matches("(?m)^#+ (.*)$", page).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
