package io.github.repeatguard.shop;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.openqa.selenium.PageLoadStrategy;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Starts the machine's own headless Chromium, able to reach nothing but loopback. */
final class Chromium {
  private Chromium() {}

  static ChromeDriver start(Path profile) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(
                find("REPEATGUARD_CHROMIUM", "chromium", "chromium-browser", "google-chrome"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                // Back then has to get each page from its address again.
                "--disable-features=BackForwardCache",
                "--hide-scrollbars",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      // Chromium refuses to start as root with its sandbox.
      options.addArguments("--no-sandbox");
    }
    // A second click has to land while the first one's page is still on its way.
    options.setPageLoadStrategy(PageLoadStrategy.NONE);
    ChromeDriverService driver =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(find("REPEATGUARD_CHROMEDRIVER", "chromedriver"))
            .withTimeout(Duration.ofSeconds(60))
            .build();
    return new ChromeDriver(driver, options);
  }

  private static File find(String variable, String... names) {
    String chosen = System.getenv(variable);
    if (chosen != null && !chosen.isBlank()) {
      return new File(chosen.strip());
    }
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .flatMap(folder -> Stream.of(names).map(name -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    names[0] + " is not on PATH. Install it, or set " + variable));
  }
}
