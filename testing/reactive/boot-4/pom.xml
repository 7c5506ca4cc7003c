<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-reactive-tests</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>repeatguard-reactive-boot-4</artifactId>

  <properties>
    <boot.version>4.2.0</boot.version>
  </properties>

  <dependencies>
    <!-- Only so that a parallel build has compiled its tests first. -->
    <dependency>
      <groupId>io.github.repeatguard</groupId>
      <artifactId>repeatguard-reactive-boot-3</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.module</groupId>
      <artifactId>jackson-module-kotlin</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <testClassesDirectory>${project.basedir}/../boot-3/target/test-classes</testClassesDirectory>
        </configuration>
        <executions>
          <!-- Tests of what only Boot 4 has. -->
          <execution>
            <id>own-tests</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <testClassesDirectory>${project.build.testOutputDirectory}</testClassesDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
