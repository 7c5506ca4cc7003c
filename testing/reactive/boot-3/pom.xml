<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-reactive-tests</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-reactive-boot-3</artifactId>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.module</groupId>
      <artifactId>jackson-module-kotlin</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>2.2.21</version>
        <executions>
          <!-- Before the Java tests, which use these classes. -->
          <execution>
            <phase>process-test-sources</phase>
            <goals>
              <goal>test-compile</goal>
            </goals>
            <configuration>
              <sourceDirs>
                <sourceDir>src/test/kotlin</sourceDir>
              </sourceDirs>
              <jvmTarget>17</jvmTarget>
              <javaParameters>true</javaParameters>
              <!-- The Kotlin that Boot 3.5 manages. -->
              <languageVersion>1.9</languageVersion>
              <apiVersion>1.9</apiVersion>
              <args>
                <arg>-Xsuppress-version-warnings</arg>
              </args>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
