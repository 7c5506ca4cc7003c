package io.github.repeatguard.spring.transaction;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

/** A payment service on JPA, whose keys are in its database or in Redis. */
@Configuration(proxyBeanMethods = false)
@EnableTransactionManagement
@Import({PaymentService.Payments.class, PaymentService.Manager.class})
class PaymentService {
  @Entity
  @Table(name = "jpa_payments")
  static class Payment {
    @Id String receipt = UUID.randomUUID().toString();
    String request;

    @Size(max = 10)
    String note;
  }

  static class Payments {
    @PersistenceContext EntityManager entities;

    @Transactional(rollbackFor = IOException.class, noRollbackFor = TimeoutException.class)
    @RepeatGuarded(replay = true, window = "1h", lease = "2s")
    public String pay(String request, @KeyIgnore String note, @KeyIgnore Step then)
        throws IOException, TimeoutException {
      String receipt = insert(request, note);
      then.run();
      return receipt;
    }

    public String insert(String request, String note) {
      Payment payment = new Payment();
      payment.request = request;
      payment.note = note;
      entities.persist(payment);
      return payment.receipt;
    }
  }

  interface Step {
    Step NOTHING = () -> {};

    void run() throws IOException, TimeoutException;
  }

  /** Lets a test step in between the database's answer to a commit and everything else. */
  @SuppressWarnings("serial") // never serialized
  static class Manager extends JpaTransactionManager {
    transient volatile Runnable afterCommit = () -> {};

    Manager(EntityManagerFactory factory) {
      super(factory);
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      super.doCommit(status);
      afterCommit.run();
    }
  }

  @Bean
  HikariDataSource dataSource(Environment environment) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(environment.getProperty("spring.datasource.url"));
    pool.setMaximumPoolSize(4);
    return pool;
  }

  @Bean
  LocalValidatorFactoryBean validator() {
    LocalValidatorFactoryBean validator = new LocalValidatorFactoryBean();
    validator.setMessageInterpolator(new ParameterMessageInterpolator());
    return validator;
  }

  @Bean
  LocalContainerEntityManagerFactoryBean entityManagerFactory(
      DataSource dataSource, LocalValidatorFactoryBean validator) {
    LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
    factory.setDataSource(dataSource);
    factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    factory.setPackagesToScan(Payment.class.getPackageName());
    factory.setJpaPropertyMap(Map.of("jakarta.persistence.validation.factory", validator));
    return factory;
  }

  /** With an empty {@code redis}, the keys are in the database. */
  static AnnotationConfigApplicationContext start(String database, String redis) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    TestPropertyValues.of(
            "spring.datasource.url=" + database,
            "repeatguard.url=" + redis,
            "repeatguard.provider=" + (redis.isEmpty() ? "jdbc" : "redis"))
        .applyTo(context);
    context.register(PaymentService.class, RepeatGuardAutoConfiguration.class);
    context.refresh();
    return context;
  }

  /** Takes lines of "request database redis", pays, and stands still just after each commit. */
  public static void main(String[] lines) {
    for (String line : lines) {
      String[] words = line.split(" ", -1);
      AnnotationConfigApplicationContext context = start(words[1], words[2]);
      context.getBean(Manager.class).afterCommit =
          () -> {
            System.out.println("committed");
            new CompletableFuture<>().join();
          };
      new Thread(
              new FutureTask<>(
                  () -> context.getBean(Payments.class).pay(words[0], "", Step.NOTHING)))
          .start();
    }
  }
}
