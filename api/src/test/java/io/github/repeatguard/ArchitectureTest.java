package io.github.repeatguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the packages in the shape that docs/architecture.md describes. */
class ArchitectureTest {
  private static final String USERS = "io.github.repeatguard";
  private static final JavaClasses API =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(USERS);

  /** The users' package is left out: all speak its types, and its factories start the machinery. */
  @Test
  void thePackagesBelowTheUsersHaveNoCycle() {
    slices().matching(USERS + ".(**)").should().beFreeOfCycles().check(API);
  }

  @Test
  void theSpiKnowsNothingOfTheGuard() {
    noClasses()
        .that()
        .resideInAPackage("..spi")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(USERS, "..store", "..claim", "..run", "..guard", "..method")
        .check(API);
  }

  @Test
  void theProtocolNeverSeesAnActionOrACodec() {
    noClasses()
        .that()
        .resideInAnyPackage("..claim", "..store")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Action.class, VoidAction.class, Codec.class)
        .check(API);
  }

  @Test
  void theUsersPackageHoldsAtMostFiveHiddenClasses() {
    assertThat(API.getPackage(USERS).getClasses())
        .filteredOn(JavaClass::isTopLevelClass)
        .filteredOn(type -> !type.getModifiers().contains(JavaModifier.PUBLIC))
        .filteredOn(type -> !type.getSimpleName().equals("package-info"))
        .hasSizeLessThanOrEqualTo(5);
  }

  /** The other modules are compiled on the class path, where a missing export goes unnoticed. */
  @Test
  void eachInternalPackageIsExportedToTheModulesThatUseIt() throws IOException {
    ModuleDescriptor api =
        ModuleFinder.of(Path.of("target/classes")).find(USERS).orElseThrow().descriptor();
    List<String> exported =
        api.exports().stream()
            .flatMap(to -> to.targets().stream().map(module -> to.source() + " to " + module))
            .toList();
    Set<String> used = new TreeSet<>();
    try (Stream<Path> poms =
        Files.find(Path.of(".."), 2, (file, any) -> file.endsWith("pom.xml"))) {
      for (Path pom : poms.toList()) {
        for (String module : matches("<module.name>(.*)</module.name>", pom)) {
          for (String name : internalPackagesIn(pom.resolveSibling("src/main/java"))) {
            if (!module.equals(USERS) && api.packages().contains(name)) {
              used.add(name + " to " + module);
            }
          }
        }
      }
    }
    assertThat(used).isNotEmpty().isSubsetOf(exported);
  }

  private static Set<String> internalPackagesIn(Path sources) throws IOException {
    Set<String> packages = new TreeSet<>();
    if (Files.isDirectory(sources)) {
      try (Stream<Path> files = Files.walk(sources)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          packages.addAll(matches("(" + USERS + "\\.internal\\.[a-z]+)\\.[A-Z]", file));
        }
      }
    }
    return packages;
  }

  private static List<String> matches(String regex, Path file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
