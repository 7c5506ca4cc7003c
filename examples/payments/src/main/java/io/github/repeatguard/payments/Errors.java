package io.github.repeatguard.payments;

import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.client.RestClientException;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Answers the service's own failures. The starter answers the guard's refusals. */
@ControllerAdvice
class Errors extends ResponseEntityExceptionHandler {
  @ExceptionHandler(Gateway.Declined.class)
  ProblemDetail declined() {
    return ProblemDetail.forStatusAndDetail(HttpStatus.PAYMENT_REQUIRED, "The card was declined");
  }

  @ExceptionHandler
  ProblemDetail noAnswer(RestClientException failure) {
    logger.warn("The gateway gave no receipt", failure);
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.BAD_GATEWAY, "The card may have been charged");
  }

  @ExceptionHandler
  ProblemDetail unexpected(Exception failure) {
    logger.error("A request failed", failure);
    return ProblemDetail.forStatus(HttpStatus.INTERNAL_SERVER_ERROR);
  }
}
