package io.github.repeatguard.examples.form;

import io.github.repeatguard.servlet.RepeatGuardFilter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class CheckoutForm {
  @GetMapping(path = "/checkout", produces = "text/html")
  String show(HttpServletRequest request) {
    return """
    <form method="post" action="/checkout">
      <input type="hidden" name="_formToken" value="%s">
      <button>Buy</button>
    </form>
    """
        .formatted(RepeatGuardFilter.token(request, "/checkout"));
  }

  @PostMapping(path = "/checkout", produces = "text/html")
  String buy() {
    return "Thank you. Your order is " + UUID.randomUUID(); // your work goes here
  }

  public static void main(String[] args) {
    SpringApplication.run(CheckoutForm.class, args);
  }
}
