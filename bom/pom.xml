<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries it would force on applications. -->
  <groupId>io.github.repeatguard</groupId>
  <artifactId>repeatguard-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>RepeatGuard BOM</name>
  <description>One version for all of RepeatGuard's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-redis-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-provider-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-provider-redisson</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-provider-zookeeper</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-provider-hazelcast</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-provider-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-http-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-adapter-servlet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-adapter-webflux</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-adapter-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.repeatguard</groupId>
        <artifactId>repeatguard-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
