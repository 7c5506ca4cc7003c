/** Keeps entries in one table of an H2, PostgreSQL, MySQL or MariaDB database. */
@NullMarked
package io.github.repeatguard.jdbc;

import org.jspecify.annotations.NullMarked;
