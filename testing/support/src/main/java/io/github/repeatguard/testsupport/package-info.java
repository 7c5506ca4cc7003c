/**
 * Real servers on loopback, and child JVMs. {@link io.github.repeatguard.testsupport.Store} gives a
 * server that a JVM's tests share, and {@link io.github.repeatguard.testsupport.LocalServer} a
 * private one to configure and break. No process or file outlasts the JVM, even a killed one.
 */
@NullMarked
package io.github.repeatguard.testsupport;

import org.jspecify.annotations.NullMarked;
