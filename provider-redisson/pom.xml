<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-provider-redisson</artifactId>
  <name>RepeatGuard Redisson provider</name>
  <description>Keeps RepeatGuard's entries in Redis or Valkey, through Redisson.</description>

  <properties>
    <module.name>io.github.repeatguard.redisson</module.name>
    <!-- The tests mostly wait for expiries and failovers, so two JVMs halve their time. -->
    <forkCount>2</forkCount>
    <test.jvm.options>-Djunit.jupiter.execution.timeout.default=4m -Djunit.jupiter.execution.timeout.thread.mode.default=SEPARATE_THREAD</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-redis-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- One test shows that the two providers exclude each other. -->
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-provider-redis</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>../redis-core/src/test/java</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
