import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;

/** A client of TRON's two protocols, with the habits of TRON's own. It shares nothing with ours. */
final class Client {
  static int clockPort;

  interface Body {
    void run() throws Exception;
  }

  static final class Link {
    final Socket socket;
    final DataInputStream in;

    Link(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
      in = new DataInputStream(socket.getInputStream());
    }

    static Link to(int port) throws Exception {
      for (int attempt = 0; ; attempt++) {
        try {
          return new Link(new Socket(InetAddress.getLoopbackAddress(), port));
        } catch (IOException refused) {
          if (attempt == 1000) throw refused;
          Thread.sleep(20);
        }
      }
    }

    /** Each part goes out with the width of its type. */
    synchronized Link send(Object... parts) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      for (Object part : parts) {
        if (part instanceof Byte value) out.writeByte(value);
        if (part instanceof Short value) out.writeShort(value);
        if (part instanceof Integer value) out.writeInt(value);
        if (part instanceof Long value) out.writeLong(value);
        if (part instanceof String text) {
          out.writeByte(text.length());
          out.writeBytes(text);
        }
      }
      socket.getOutputStream().write(bytes.toByteArray());
      return this;
    }

    /** A signed length, and then a single read. */
    String string() throws IOException {
      byte[] body = new byte[in.readByte()];
      if (body.length > 0 && in.read(body) != body.length) throw new IOException("a split string");
      return new String(body);
    }
  }

  /** Its parent connects it to the clock. */
  static final class VirtualThread extends Thread {
    final Link link = Link.to(clockPort);
    final Body body;

    VirtualThread(String name, Body body) throws Exception {
      this.body = body;
      link.send(name);
    }

    @Override
    public void run() {
      try {
        body.run();
      } catch (IOException closed) {
        Runtime.getRuntime().halt(0);
      } catch (Exception error) {
        error.printStackTrace();
        Runtime.getRuntime().halt(9);
      }
    }
  }

  static Link tell(int code, Object... arguments) throws IOException {
    return ((VirtualThread) Thread.currentThread()).link.send((byte) code).send(arguments);
  }

  static int ask(int code, Object... arguments) throws IOException {
    return tell(code, arguments).in.readInt();
  }

  static long micros() throws IOException {
    DataInputStream in = tell(14).in;
    return in.readInt() * 1_000_000L + in.readInt();
  }

  /** A mutex and a condition. */
  static final class Monitor {
    final int mutex = ask(3);
    final int condition = ask(7);

    Monitor() throws IOException {}

    void lock() throws IOException {
      if (ask(5, mutex) != 0) throw new IllegalStateException("lock");
    }

    void unlock() throws IOException {
      if (ask(6, mutex) != 0) throw new IllegalStateException("unlock");
    }

    void await() throws IOException {
      ask(9, condition, mutex);
    }

    boolean timesOutAt(long micros) throws IOException {
      return ask(10, condition, mutex, (int) (micros / 1_000_000), (int) (micros % 1_000_000)) == 65;
    }

    boolean timesOutAfter(int micros) throws IOException {
      return ask(11, condition, mutex, micros / 1_000_000, micros % 1_000_000) == 65;
    }

    void broadcast() throws IOException {
      tell(13, condition);
    }
  }

  static final class Reporter {
    final Link link;
    final Semaphore acknowledgements = new Semaphore(0);

    Reporter(Link link) {
      this.link = link;
    }

    int request(int opcode, Object... arguments) throws IOException {
      int reply = link.send((byte) opcode).send(arguments).in.readInt();
      if (reply < 0) System.out.println("refused: " + link.send((byte) 127, reply).string());
      return reply;
    }

    /** Hands each input to the handler, and then acknowledges it. */
    void test(IntConsumer handler) throws IOException {
      String refusal = link.send((byte) 64).string();
      if (!refusal.isEmpty()) throw new IllegalStateException(refusal);
      while (true) {
        int word = link.in.readInt();
        if (word < 0) {
          acknowledgements.release();
          continue;
        }
        for (int count = link.in.readShort(); count > 0; count--) link.in.readInt();
        handler.accept(word);
        link.send(0x80000001);
      }
    }

    /** The thread counts as running until the tester has the output. */
    void report(int channel, int value) throws Exception {
      link.send(channel, (short) 1, value);
      acknowledgements.acquire();
    }
  }
}
