package io.github.repeatguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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
}
