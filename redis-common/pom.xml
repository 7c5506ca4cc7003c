<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-redis-common</artifactId>
  <packaging>pom</packaging>
  <name>RepeatGuard Redis providers</name>
  <description>The parent of both Redis providers. It has no jar: each provider compiles this folder's sources and
    tests into its own package, so neither needs the other and no package is split.</description>

  <properties>
    <!-- A provider sets this to the last word of its package. -->
    <provider>unset</provider>
    <module.name>io.github.repeatguard.${provider}</module.name>
    <common>${project.basedir}/../redis-common/src</common>
    <!-- The copy takes "package NAME;" for a placeholder, and puts this in its place. -->
    <io.github.repeatguard.common>package io.github.repeatguard.${provider};</io.github.repeatguard.common>
    <!-- The tests mostly wait for expiries and failovers, so two JVMs halve their time. -->
    <forkCount>2</forkCount>
    <test.jvm.options>-Djunit.jupiter.execution.timeout.default=4m -Djunit.jupiter.execution.timeout.thread.mode.default=SEPARATE_THREAD</test.jvm.options>
    <copies>${project.build.directory}/common</copies>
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
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${common}/main/lua</directory>
        <targetPath>io/github/repeatguard/${provider}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>copy-common-sources</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${copies}</outputDirectory>
              <useDefaultDelimiters>false</useDefaultDelimiters>
              <delimiters>
                <delimiter>package *;</delimiter>
              </delimiters>
              <escapeWindowsPaths>false</escapeWindowsPaths>
              <resources>
                <resource>
                  <directory>${common}/main/java/io/github/repeatguard/common</directory>
                  <targetPath>main/io/github/repeatguard/${provider}</targetPath>
                  <filtering>true</filtering>
                </resource>
                <resource>
                  <directory>${common}/test/java/io/github/repeatguard/common</directory>
                  <targetPath>test/io/github/repeatguard/${provider}</targetPath>
                  <filtering>true</filtering>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <id>add-common-sources</id>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${copies}/main</source>
              </sources>
            </configuration>
          </execution>
          <execution>
            <id>add-common-tests</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${copies}/test</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
