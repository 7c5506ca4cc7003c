<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-provider-hazelcast</artifactId>
  <name>RepeatGuard Hazelcast provider</name>
  <description>Keeps RepeatGuard's entries in Hazelcast.</description>

  <properties>
    <module.name>io.github.repeatguard.hazelcast</module.name>
    <test.jvm.options>-Dhazelcast.logging.type=slf4j</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.hazelcast</groupId>
      <artifactId>hazelcast</artifactId>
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
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
