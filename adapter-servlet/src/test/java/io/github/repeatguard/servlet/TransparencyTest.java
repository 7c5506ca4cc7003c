package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransparencyTest extends WithAndWithout {
  private static final Charset SHIFT_JIS = Charset.forName("Shift_JIS");
  private static final Call UPLOAD = Call.post("/upload/a?note=q").by("ann");

  private static final Site.Handler ECHO =
      (request, response) -> request.getInputStream().transferTo(response.getOutputStream());

  private static final Site.Handler FIELDS =
      (request, response) -> {
        Map<String, Object> all = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> all.put(name, List.of(values)));
        Set<String> names = new TreeSet<>(Collections.list(request.getParameterNames()));
        say(response, all + " " + names + " " + request.getParameter("note"));
      };

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 131_072, 131_073, 400_000})
  void aStreamGivesEveryByte(int size) {
    StringBuilder text = new StringBuilder();
    new Random(size).ints(size, ' ', '~').forEach(text::appendCodePoint);
    Call call = ORDER.body(text.toString());
    Site.Handler copy =
        (in, out) -> out.getOutputStream().write(in.getInputStream().readAllBytes());
    assertThat(same(call, copy)).isEqualTo(text.toString());
    assertThat(same(call.chunked(), copy)).isEqualTo(text.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "Shift_JIS"})
  void aReaderDecodesJsonInItsCharsetWheneverThatIsSet(String name) {
    String json = "{\"item\":\"お茶\"}";
    Charset charset = Charset.forName(name);
    Site.Handler read = (request, response) -> say(response, request.getReader().readLine());
    assertThat(same(ORDER.body("application/json; charset=" + name, json, charset), read))
        .isEqualTo(json);
    assertThat(same(ORDER.body("text/plain", json, charset), late(name, read))).isEqualTo(json);
    same(ORDER.body("text/plain", json, charset), read);
    same(ORDER.body("application/json", json, charset), read);
  }

  @Test
  void formFieldsFollowTheQuerysInAnyCharset() {
    Call call = Call.post("/orders?note=q").by("ann");
    assertThat(same(call.form("note=a+b&note=%3D&empty=&bare&x=1=2"), FIELDS))
        .contains("[q, a b, =]");
    same(call.form("note=caf%C3%A9"), FIELDS);
    same(call.method("PATCH").form("note=a"), FIELDS);
    assertThat(same(call.body(Call.FORM + "; charset=UTF-8", "%C3%A9=%C3%A9", UTF_8), FIELDS))
        .contains("é=[é]");
    assertThat(same(call.form("note=%C3%A9"), late("UTF-8", FIELDS))).contains("[q, é]");
    assertThat(same(call.body(Call.FORM + ";charset=Shift_JIS", "note=%83%41", SHIFT_JIS), FIELDS))
        .contains("[q, ア]");
  }

  @Test
  void findingTheTokenLeavesTheFormsCharsetOpen() {
    handle(late("Shift_JIS", FIELDS));
    String token = Call.get("/form/a").by("ann").to(one).token();
    assertThat(Call.post("/form/a").by("ann").form("note=%83A&_formToken=" + token).to(two).text())
        .contains("note=[ア]");
  }

  @Test
  void aFormCanBeReadAsBytesToCheckItsSignature() {
    assertThat(same(ORDER.form("b=%7e&a=100%"), ECHO)).isEqualTo("b=%7e&a=100%");
  }

  @Test
  void anUploadGivesItsPartsAndFields() {
    Call call = UPLOAD.upload("edge", "note", "thé", "x".repeat(5000));
    Site.Handler parts =
        (request, response) -> {
          for (Part part : request.getParts()) {
            say(
                response,
                part.getName()
                    + " "
                    + part.getSubmittedFileName()
                    + " "
                    + part.getContentType()
                    + " ");
            try (InputStream in = part.getInputStream()) {
              in.transferTo(response.getOutputStream());
            }
          }
        };
    assertThat(same(call, parts)).contains("thé", "file a.txt text/plain xxx");
    same(call, FIELDS);
    assertThat(same(call, late("UTF-8", FIELDS))).contains("[q, thé]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/upload/a", "/parses-it-itself"})
  void anUploadCanBeReadAsAStream(String path) {
    Call call = Call.post(path).by("ann").upload("edge", "note", "thé", "a\r\n--ed");
    assertThat(same(call, ECHO)).isEqualTo(Call.multipart("edge", "note", "thé", "a\r\n--ed"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/small/a", "/takes-no-parts"})
  void theServletsOwnLimitsOnUploadsStillApply(String path) {
    Call call =
        Call.post(path).by("ann").upload("edge", "note", "a", "x".repeat(Site.SMALL_UPLOAD + 1));
    Site.Handler parts =
        (request, response) -> {
          try {
            say(response, "took " + request.getParts().size());
          } catch (ServletException | RuntimeException e) {
            response.setStatus(400);
            response.setHeader("Connection", "close");
            say(response, "refused by " + e.getClass());
          }
        };
    assertThat(same(call, parts)).startsWith("refused");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "text/plain",
        "application/json",
        "text/html;charset=UTF-16",
        "text/plain;charset=UTF-8"
      })
  void aWriterKeepsItsCharsetAndTheHandlersHeaders(String type) {
    same(
        ORDER,
        (request, response) -> {
          response.setStatus(201);
          response.setContentType(type);
          response.setLocale(Locale.CANADA_FRENCH);
          response.addHeader("Link", "</a>");
          response.addHeader("link", "</b>");
          response.setDateHeader("Last-Modified", 86_400_000);
          response.getWriter().print("thé ");
          response.getWriter().println(type.contains("UTF") ? "🍵" : "tea");
        });
  }

  @Test
  void whatIsResetOrWrittenAfterTheEndIsNotReplayed() {
    Site.Handler handler =
        (request, response) -> {
          response.setHeader("Link", "</gone>");
          response.getWriter().print("gone");
          response.reset();
          say(response, "gone too");
          response.resetBuffer();
          response.getOutputStream().print("kept");
          response.getOutputStream().close();
        };
    assertThat(same(ORDER, handler)).isEqualTo("kept");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/app/done", "done?x=1"})
  void aRedirectPointsToTheSamePlace(String location) {
    same(
        ORDER,
        (request, response) -> {
          say(response, "dropped");
          response.sendRedirect(location);
        });
  }

  @Test
  void aSeeOtherIsReplayedWithItsStatus() {
    same(
        ORDER,
        (request, response) -> {
          if (Engine.SERVLET_6_1) {
            response.sendRedirect("/app/done", 303);
          } else {
            response.setStatus(303);
            response.setHeader("Location", "/app/done");
          }
        });
  }

  @Test
  void aForwardSeesTheFormAndIsGuardedOnce() {
    Site.Handler handler =
        (request, response) -> {
          if (request.getDispatcherType() == DispatcherType.FORWARD) {
            FIELDS.handle(request, response);
          } else {
            say(response, "dropped " + request.getParameter("note"));
            request
                .getServletContext()
                .getRequestDispatcher("/view?note=f")
                .forward(request, response);
            try {
              say(response, "too late");
            } catch (IOException closed) {
              // Jetty throws where Tomcat ignores it.
            }
          }
        };
    assertThat(same(ORDER.form("note=a"), handler)).startsWith("{note=[f, a]}");
    assertThat(runs).hasValue(2);
  }

  @Test
  void anIncludeIsPartOfTheResponse() {
    Site.Handler handler =
        (request, response) -> {
          response.getWriter().print("<" + request.getParameter("note"));
          if (request.getDispatcherType() == DispatcherType.REQUEST) {
            request.getRequestDispatcher("/piece?note=i").include(request, response);
          } else {
            // A static file's servlet does this, and the container ignores it.
            response.setContentLength(1);
            response.setLocale(Locale.ITALY);
          }
          response.getWriter().print(">");
        };
    assertThat(same(ORDER.form("note=a"), handler)).isEqualTo("<a<i>>");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anErrorPageSeesTheFormAndTheRequestMayBeSentAgain(boolean throwing) {
    Site.Handler handler =
        (request, response) -> {
          String note = request.getParameter("note");
          if (request.getDispatcherType() == DispatcherType.ERROR) {
            say(response, "sorry " + note);
          } else if (throwing) {
            throw new IOException("no");
          } else {
            response.sendError(403, "no");
          }
        };
    assertThat(same(ORDER.form("note=a"), handler)).isEqualTo("sorry a");
    assertThat(runs).hasValue(3);
  }

  private static Site.Handler late(String encoding, Site.Handler then) {
    return (request, response) -> {
      request.setCharacterEncoding(encoding);
      then.handle(request, response);
    };
  }
}
