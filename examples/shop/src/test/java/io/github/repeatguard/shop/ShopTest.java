package io.github.repeatguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Point;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;

@Timeout(180)
class ShopTest {
  private static Shop shop;
  private static ChromeDriver browser;

  private static volatile Checkout.Bank bank = () -> {};

  @BeforeAll
  static void open(@TempDir Path profile) throws Exception {
    shop = new Shop(0, () -> bank.charge());
    browser = Chromium.start(profile);
  }

  @AfterAll
  static void close() {
    if (browser != null) {
      browser.quit();
    }
    shop.close();
  }

  @BeforeEach
  void arriveAsANewVisitor() {
    bank = () -> {};
    resize(1080, 760);
    leavePage(() -> browser.get("about:blank"));
    browser.executeCdpCommand("Network.clearBrowserCookies", Map.of());
  }

  @Test
  void aDoubleClickIsChargedTwiceWithoutTheGuardAndOnceWithIt() throws IOException {
    visit("off");
    doubleClickPay();
    expectStatement("Charged", "Charged again");
    expectNote("You were charged twice for this order.");
    leavePage(() -> browser.findElement(By.id("on")).click());
    doubleClickPay();
    expectStatement("Charged", "Charged again", "Charged", "Repeat: got the first receipt");

    assertThat(texts("#result")).singleElement().asString().endsWith("is paid");
    assertThat(texts("#overpaid")).containsExactly("$42");
    assertThat(texts(".server").subList(2, 4)).containsExactlyInAnyOrder("Server A", "Server B");
    expectNote("You sent this payment twice, and were charged only once.");
    screenshot("shop");

    resize(390, 1300);
    String overflow =
        "const table = document.querySelector('table');"
            + " return [table.scrollWidth - table.parentNode.clientWidth,"
            + " document.documentElement.scrollWidth - innerWidth]";
    assertThat(browser.executeScript(overflow)).isEqualTo(List.of(0L, 0L));
    screenshot("shop-390");
  }

  @ParameterizedTest
  @CsvSource({"on, Repeat: got the first receipt", "off, Charged again"})
  void resendingTheFormOrGoingBackChargesAgainOnlyWithoutTheGuard(String guard, String repeat) {
    visit(guard);
    pay();
    leavePage(() -> browser.navigate().refresh());
    expectStatement("Charged", repeat);
    leavePage(() -> browser.navigate().back());
    pay();
    expectStatement("Charged", repeat, repeat);
  }

  @ParameterizedTest
  @ValueSource(ints = {1080, 390})
  void clicksThatComeAfterTheReceiptHitNothing(int width) {
    resize(width, 844);
    visit("on");
    Rectangle button = browser.findElement(By.id("pay")).getRect();
    pay();
    expectNote("You were charged once for this order.");
    assertThat(browser.findElement(By.id("stamp")).getRect()).isEqualTo(button);
    String receipt = browser.getCurrentUrl();
    for (int click = 0; click < 4; click++) {
      clickAt(button.getPoint().moveBy(20, 20), 1);
    }
    // Had those clicks left the receipt, this would not send its form again.
    leavePage(() -> browser.navigate().refresh());
    expectStatement("Charged", "Repeat: got the first receipt");
    assertThat(browser.getCurrentUrl()).isEqualTo(receipt);
  }

  @Test
  void payShowsThatThePaymentIsUnderWayAndStaysEnabled() throws IOException {
    visit("on");
    assertThat(browser.findElement(By.id("pay")).getText()).isEqualTo("Pay $42.00");
    screenshot("form");
    // WebDriver cannot look at a page that is being left, so this one stays.
    browser.executeScript("addEventListener('submit', event => event.preventDefault())");
    browser.findElement(By.id("pay")).click();
    assertThat(browser.findElement(By.id("pay")).getText()).isEqualTo("Paying…");
    assertThat(browser.findElement(By.id("pay")).isEnabled()).isTrue();
    screenshot("paying");
  }

  @Test
  void backAndReloadReturnToTheSameOrderAndItsPaymentIsStillARepeat() {
    visit("on");
    List<String> first = texts("h2");
    pay();
    leavePage(() -> browser.findElement(By.id("again")).click());
    assertThat(texts("h2")).isNotEqualTo(first);
    leavePage(() -> goBack(2));
    assertThat(browser.executeScript("return window.mark")).as("the page is loaded anew").isNull();
    assertThat(texts("h2")).isEqualTo(first);
    leavePage(() -> browser.navigate().refresh());
    assertThat(texts("h2")).isEqualTo(first);
    pay();
    expectStatement("Charged", "Repeat: got the first receipt");
  }

  @Test
  void twoTabsAreTwoOrdersAndEachIsChargedOnce() {
    visit("on");
    String first = browser.getWindowHandle();
    browser.switchTo().newWindow(WindowType.TAB);
    visit("on");
    pay();
    browser.close();
    browser.switchTo().window(first);
    pay();
    expectStatement("Charged", "Charged");
    assertThat(texts("#overpaid")).containsExactly("$0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void aStaleFormChargesNothingAndOffersANewOrder(String guard) throws IOException {
    visit(guard);
    browser.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    pay();
    assertThat(texts("#result, #again"))
        .containsExactly("This order has expired", "Start a new order");
    eventually().untilAsserted(() -> assertThat(texts("#charges")).containsExactly("0"));
    screenshot("expired");
  }

  private static void resize(int width, int height) {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1.5, "mobile", false));
  }

  private static void screenshot(String name) throws IOException {
    Files.write(Path.of("target", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  private static void expectNote(String note) {
    eventually().untilAsserted(() -> assertThat(texts("[data-live] .note")).containsExactly(note));
  }

  private static void visit(String guard) {
    leavePage(() -> browser.get(shop.address() + "?guard=" + guard));
  }

  private static void pay() {
    leavePage(() -> browser.findElement(By.id("pay")).click());
  }

  /** The bank answers only when both clicks are in, however slow this machine is. */
  private static void doubleClickPay() {
    Point button = browser.findElement(By.id("pay")).getLocation().moveBy(20, 20);
    int expected = shop.payments() + 2;
    AtomicBoolean charging = new AtomicBoolean();
    bank =
        () -> {
          charging.set(true);
          eventually().until(() -> shop.payments() >= expected);
        };
    leavePage(
        () -> {
          clickAt(button, 1);
          eventually().untilTrue(charging);
          clickAt(button, 2);
        });
  }

  /** WebDriver's own click would wait for the page that the first click asked for. */
  private static void clickAt(Point point, int count) {
    for (String type : List.of("mousePressed", "mouseReleased")) {
      browser.executeCdpCommand(
          "Input.dispatchMouseEvent",
          Map.of("type", type, "x", point.x, "y", point.y, "button", "left", "clickCount", count));
    }
  }

  /** A script that did this could be cut off by the navigation before it answers. */
  private static void goBack(int pages) {
    Map<String, Object> history = browser.executeCdpCommand("Page.getNavigationHistory", Map.of());
    int index = ((Number) history.get("currentIndex")).intValue() - pages;
    Map<?, ?> entry = (Map<?, ?>) ((List<?>) history.get("entries")).get(index);
    browser.executeCdpCommand("Page.navigateToHistoryEntry", Map.of("entryId", entry.get("id")));
  }

  /** Marks the page, acts, and waits until another page has loaded. */
  private static void leavePage(Runnable action) {
    String mark = UUID.randomUUID().toString();
    browser.executeScript("window.mark = arguments[0]", mark);
    action.run();
    String loaded = "return window.mark !== arguments[0] && document.readyState === 'complete'";
    eventually().until(() -> (Boolean) browser.executeScript(loaded, mark), Boolean.TRUE::equals);
  }

  private static void expectStatement(String... results) {
    eventually().untilAsserted(() -> assertThat(texts("td:nth-child(4)")).containsExactly(results));
  }

  private static List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return ((List<?>) browser.executeScript(script, selector))
        .stream().map(String::valueOf).toList();
  }

  private static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofSeconds(45))
        .ignoreExceptionsInstanceOf(WebDriverException.class);
  }
}
