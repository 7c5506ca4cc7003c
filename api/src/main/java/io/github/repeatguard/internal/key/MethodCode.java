package io.github.repeatguard.internal.key;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What one method does with the members of its own class, as its class file says (JVM
 * specification, chapters 4 and 6). Reflection cannot tell a field that is a cache from one that is
 * content, and trying the methods out would run the user's code.
 *
 * @param reads the names of the fields that it reads
 * @param writes the names of the fields that it sets
 * @param assigns those that it sets to anything but a constant or another object's same field
 * @param calls the name and descriptor of each method that it calls
 */
record MethodCode(
    String name,
    String descriptor,
    Set<String> reads,
    Set<String> writes,
    Set<String> assigns,
    Set<String> calls) {
  private static final int LAST_CONSTANT = 20;
  private static final int IINC = 132;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int GETFIELD = 180;
  private static final int PUTFIELD = 181;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKESPECIAL = 183;
  private static final int WIDE = 196;

  /** The bytes of each instruction, by opcode. The three whose length varies have a 0. */
  private static final String LENGTHS =
      "1".repeat(16)
          + "2323322222"
          + "1".repeat(28)
          + "22222"
          + "1".repeat(73)
          + "3"
          + "1".repeat(20)
          + "3".repeat(16)
          + "200111111333333355323113311043355";

  /** The bytes of each kind of constant, by tag. A text states its own length. */
  private static final String CONSTANT_LENGTHS = "000448822444400324422";

  /**
   * Returns the methods that a class declares, or none if it has no class file.
   *
   * @param own the classes whose members are of interest
   */
  static List<MethodCode> in(Class<?> type, List<Class<?>> own) {
    try (InputStream in = type.getResourceAsStream("/" + internalName(type) + ".class")) {
      return in == null
          ? List.of()
          : new Reader(in.readAllBytes(), own.stream().map(MethodCode::internalName).toList())
              .methods();
    } catch (IOException e) {
      throw new UnusableContentException(
          "(" + type.getName() + ") has an unreadable class file", e);
    }
  }

  private static String internalName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  private static final class Reader {
    private final ByteBuffer file;
    private final List<String> own;

    /** Where each constant starts, after its tag. */
    private final int[] constants;

    Reader(byte[] bytes, List<String> own) {
      this.file = ByteBuffer.wrap(bytes).position(8);
      this.own = own;
      constants = new int[file.getChar()];
      for (int i = 1; i < constants.length; i++) {
        int tag = file.get();
        constants[i] = file.position();
        int length = tag == 1 ? file.getChar() : CONSTANT_LENGTHS.charAt(tag) - '0';
        skip(length);
        if (tag != 1 && length == Long.BYTES) {
          i++; // a long or a double takes two numbers
        }
      }
    }

    List<MethodCode> methods() throws IOException {
      skip(6); // the flags, the class and its superclass
      skip(2 * file.getChar()); // the interfaces
      members(); // the fields, which are laid out like methods
      return members();
    }

    private List<MethodCode> members() throws IOException {
      List<MethodCode> members = new ArrayList<>();
      for (int left = file.getChar(); left > 0; left--) {
        skip(2);
        String name = text(file.getChar());
        String descriptor = text(file.getChar());
        var member =
            new MethodCode(
                name,
                descriptor,
                new HashSet<>(),
                new HashSet<>(),
                new HashSet<>(),
                new HashSet<>());
        for (int attributes = file.getChar(); attributes > 0; attributes--) {
          boolean isCode = text(file.getChar()).equals("Code");
          int length = file.getInt();
          if (isCode) {
            readCode(file.slice(file.position() + 8, file.getInt(file.position() + 4)), member);
          }
          skip(length);
        }
        members.add(member);
      }
      return members;
    }

    private void readCode(ByteBuffer code, MethodCode method) throws IOException {
      int previous = 0;
      String lastRead = "";
      for (int at = 0; at < code.limit(); at += lengthOfInstruction(code, at)) {
        int opcode = code.get(at) & 0xFF;
        if (opcode >= GETFIELD && opcode <= INVOKESPECIAL) {
          int member = constants[code.getChar(at + 1)];
          int nameAndType = constants[file.getChar(member + 2)];
          String name = text(file.getChar(nameAndType));
          boolean isOwn = own.contains(text(file.getChar(constants[file.getChar(member)])));
          boolean copies = previous == GETFIELD && name.equals(lastRead);
          if (isOwn && opcode == GETFIELD) {
            method.reads.add(name);
          } else if (isOwn && opcode == PUTFIELD) {
            method.writes.add(name);
            if (previous > LAST_CONSTANT && !copies) {
              method.assigns.add(name);
            }
          } else if (isOwn && opcode >= INVOKEVIRTUAL) {
            method.calls.add(name + text(file.getChar(nameAndType + 2)));
          }
          lastRead = isOwn ? name : "";
        }
        previous = opcode;
      }
    }

    private static int lengthOfInstruction(ByteBuffer code, int at) {
      int table = (at + 4) & ~3;
      int opcode = code.get(at) & 0xFF;
      return switch (opcode) {
        case TABLESWITCH -> table - at + 16 + 4 * (code.getInt(table + 8) - code.getInt(table + 4));
        case LOOKUPSWITCH -> table - at + 8 + 8 * code.getInt(table + 4);
        case WIDE -> (code.get(at + 1) & 0xFF) == IINC ? 6 : 4;
        default -> LENGTHS.charAt(opcode) - '0';
      };
    }

    private String text(int constant) throws IOException {
      int start = constants[constant];
      return new DataInputStream(new ByteArrayInputStream(file.array(), start, file.limit()))
          .readUTF();
    }

    private void skip(int bytes) {
      file.position(file.position() + bytes);
    }
  }
}
