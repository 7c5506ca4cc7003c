package io.github.repeatguard.jdbc;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test that takes a {@code Store} on each of {@link TestTable#stores}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@MethodSource("io.github.repeatguard.jdbc.TestTable#stores")
@interface OnEachDatabase {}
