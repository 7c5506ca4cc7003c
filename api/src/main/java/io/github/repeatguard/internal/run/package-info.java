/** Runs users' actions and codecs under claims, and turns entries into outcomes. */
@NullMarked
package io.github.repeatguard.internal.run;

import org.jspecify.annotations.NullMarked;
