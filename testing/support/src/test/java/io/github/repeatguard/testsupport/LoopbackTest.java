package io.github.repeatguard.testsupport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class LoopbackTest {
  @Test
  void aPortStaysReservedAfterItsServerHasGone() throws IOException {
    int port = Loopback.freePort();
    try (ServerSocket server = new ServerSocket()) {
      server.bind(Loopback.address(port));
      assertThat(Loopback.listens(port)).isTrue();
    }

    assertThatThrownBy(() -> new DatagramSocket(Loopback.address(port)).close())
        .isInstanceOf(BindException.class);
  }
}
