package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.testsupport.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitsTest extends TwoServers {
  @Test
  void aDeclaredSizeOverTheLimitGets413BeforeTheBodyIsSent() throws IOException {
    try (Socket client = ORDER.open(one, (1L << 30) + 1, "")) {
      assertThat(new String(client.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 413");
    }
    assertThat(runs).hasValue(0);
  }

  @Test
  void aChunkedBodyGets413OnceItPassesTheLimit() {
    filter(builder -> builder.maxBodySize(200_000));
    String most = "x".repeat(200_000);
    assertThat(ORDER.body(most).chunked().to(one).status()).isEqualTo(200);
    assertRefused(Refusal.TOO_LARGE, ORDER.body(most + "x").chunked().to(one));
    assertRefused(
        Refusal.TOO_LARGE, Call.post("/upload/a").upload("b", "n", "v", most).chunked().to(one));
  }

  @Test
  void aFormWithTooManyBytesOrFieldsGets413WhenItsFieldsAreRead() {
    filter(builder -> builder.maxFormSize(50_000));
    Call large = ORDER.form("a=" + "x".repeat(50_000));
    handle((request, response) -> request.getParameter("a"));
    before((request, response) -> response.setHeader("Access-Control-Allow-Origin", "*"));
    Call.Reply refusal = large.to(one);
    assertRefused(Refusal.TOO_LARGE, refusal);
    assertThat(refusal.header("Access-Control-Allow-Origin")).isEqualTo("*");
    assertRefused(Refusal.TOO_LARGE, ORDER.form("a&".repeat(10_001)).to(one));
    handle((request, response) -> request.getInputStream().readAllBytes());
    assertThat(large.to(one).status()).isEqualTo(200);
  }

  @Test
  void aSmallBodyNeedsNoFileAndAnUploadThatBreaksOffLeavesNone() throws IOException {
    handle((request, response) -> response.getWriter().print(spillFiles()));
    assertThat(ORDER.body("x".repeat(128 * 1024)).to(one).body()).isEqualTo("[]");
    Socket client = ORDER.open(one, 1_000_000, "x".repeat(300_000));
    eventually().until(() -> !spillFiles().isEmpty() || !new File("/proc/self/fd").exists());
    client.close();
    eventually().until(() -> spillFiles().isEmpty());
    assertThat(runs).hasValue(1);
  }

  @Test
  void a200MegabyteBodyIsGuardedWithA64MegabyteHeap() {
    try (ChildJvm server =
        ChildJvm.of(SmallHeapServer.class, engine.name())
            .options("-Xmx64m", "-XX:TieredStopAtLevel=4" /* SHA-256 is slow without it */)
            .start()) {
      int port = Integer.parseInt(server.nextLine(Duration.ofSeconds(60)));
      List<byte[]> megabytes = Collections.nCopies(200, new byte[1 << 20]);
      Call call = KEYED.body(BodyPublishers.ofByteArrays(megabytes));
      assertThat(call.start(port).join().body()).isEqualTo("read " + (200 << 20));
      assertReplayed("read " + (200 << 20), call.start(port).join());

      String[] frame = Call.multipart("b", "note", "hi", "@").split("@", -1);
      BodyPublisher file =
          BodyPublishers.concat(
              BodyPublishers.ofString(frame[0]),
              BodyPublishers.ofByteArrays(megabytes.subList(0, 100)),
              BodyPublishers.ofString(frame[1]));
      Call upload =
          Call.post("/upload/a")
              .header("Content-Type", "multipart/form-data; boundary=b")
              .body(file);
      assertThat(upload.start(port).join().body()).isEqualTo("read " + (100 << 20));
    }
  }

  static final class SmallHeapServer {
    public static void main(String[] arguments) throws Exception {
      Site site = new Site(Engine.valueOf(arguments[0]));
      site.filter = new RepeatGuardFilter(RepeatGuard.inMemory());
      site.handler =
          (request, response) -> {
            long size =
                request.getContentType() != null
                    ? request.getPart("file").getSize()
                    : request.getInputStream().transferTo(OutputStream.nullOutputStream());
            response.getWriter().print("read " + size);
          };
      System.out.println(site.port);
      System.in.readAllBytes();
      System.exit(0);
    }

    private SmallHeapServer() {}
  }
}
