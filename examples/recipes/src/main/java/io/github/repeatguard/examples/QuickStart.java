package io.github.repeatguard.examples;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import java.util.List;

public class QuickStart {
  public static void main(String[] args) {
    List<String> cart = List.of("tea", "cake");
    try (RepeatGuard guard = RepeatGuard.create()) { // the store at repeatguard.url
      Key key = Key.of("checkout", "ann", cart);
      System.out.println(guard.tryRun(key, () -> pay(cart))); // Ran[value=paid, confirmed=true]
      System.out.println(guard.tryRun(key, () -> pay(cart))); // AlreadyDone[]
    }
  }

  private static String pay(List<String> cart) {
    return cart.isEmpty() ? "nothing to pay" : "paid"; // your work goes here
  }
}
