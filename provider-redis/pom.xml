<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.repeatguard</groupId>
    <artifactId>repeatguard-redis-common</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../redis-common</relativePath>
  </parent>

  <artifactId>repeatguard-provider-redis</artifactId>
  <name>RepeatGuard Redis provider</name>
  <description>Keeps RepeatGuard's entries in Redis or Valkey, through Jedis.</description>

  <properties>
    <provider>redis</provider>
  </properties>

  <dependencies>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
    </dependency>
  </dependencies>
</project>
