package io.github.repeatguard.examples.job;

import io.github.repeatguard.RepeatGuarded;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

@SpringBootApplication
@EnableScheduling
public class ReportJob {
  @Scheduled(cron = "${report.cron}", zone = "UTC")
  @RepeatGuarded(name = "report")
  public void report() {
    System.out.println("Sending the report"); // your work goes here
  }

  public static void main(String[] args) {
    SpringApplication.run(ReportJob.class, args);
  }
}
