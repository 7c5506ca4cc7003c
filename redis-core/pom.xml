<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-redis-core</artifactId>
  <name>RepeatGuard Redis core</name>
  <description>What the two Redis providers share. Applications get it through either of them.</description>

  <properties>
    <module.name>io.github.repeatguard.internal.redis</module.name>
    <!-- The tests need a client, so each provider compiles and runs them with its own. -->
    <maven.test.skip>true</maven.test.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-api</artifactId>
    </dependency>
    <!-- Both clients log through it. Jedis alone would bring 1.7, which breaks Spring Boot without its BOM. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
