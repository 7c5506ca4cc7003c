package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.assertRepeat;

import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(
    classes = AnnotationTest.OtherShop.class,
    webEnvironment = SpringBootTest.WebEnvironment.NONE,
    properties = {
      "repeatguard.provider=in-memory",
      "repeatguard.content-window=10m",
      "spring.main.banner-mode=off"
    })
@ImportAutoConfiguration(RepeatGuardAutoConfiguration.class)
class CleanStoreTest {
  @RepeatedTest(2)
  void eachTestStartsWithNoKeys(@Autowired AnnotationTest.OtherShop shop) {
    shop.add(1);
    assertRepeat(() -> shop.add(1));
  }
}
