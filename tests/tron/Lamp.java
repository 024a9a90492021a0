import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The lamp of lamp.xta. Usage: Lamp CLOCK_PORT connect|listen ADAPTER_PORT FAULT */
final class Lamp {
  static final int UNIT = 10_000;

  final String fault;
  final Client.Reporter reporter;
  final Client.Monitor pad = new Client.Monitor();
  final Client.Monitor bulb = new Client.Monitor();
  boolean down;
  long nextStep;
  int steps;

  Lamp(String fault, Client.Link adapter) throws IOException {
    this.fault = fault;
    reporter = new Client.Reporter(adapter);
  }

  void runPad() throws Exception {
    pad.lock();
    while (true) {
      if (!down) {
        pad.await();
        if (fault.equals("drowsy")) nextStep = Client.micros() + 20 * UNIT;
      } else if (pad.timesOutAt(nextStep)) {
        nextStep += 20 * UNIT;
        bulb.lock();
        steps++;
        bulb.broadcast();
        bulb.unlock();
      }
    }
  }

  void runBulb(int level) throws Exception {
    bulb.lock();
    for (int shown = 1; ; shown++) {
      while (steps < shown) bulb.await();
      boolean faulty = shown == 7;
      if (faulty && fault.equals("stall")) return;
      if (faulty && fault.equals("crash")) Runtime.getRuntime().halt(1);

      // Real time must make no difference.
      if (shown < 3) Thread.sleep(30);
      int fade = !faulty ? 4 : fault.equals("early") ? 1 : fault.equals("late") ? 7 : 4;
      while (!bulb.timesOutAfter(fade * UNIT)) {}
      reporter.report(level, (shown + (faulty && fault.equals("value") ? 1 : 0)) % 4);
    }
  }

  void press(boolean pressed) {
    try {
      pad.lock();
      down = pressed || fault.equals("sticky");
      if (pressed && !fault.equals("drowsy")) nextStep = Client.micros() + 20 * UNIT;
      pad.broadcast();
      pad.unlock();
    } catch (IOException closed) {
      Runtime.getRuntime().halt(0);
    }
  }

  void run() throws Exception {
    reporter.request(1, "grasp");
    int grasp = reporter.request(1, "grasp");
    reporter.request(1, "release");
    reporter.request(2, "levle");
    int level = reporter.request(2, "level");
    reporter.request(4, level, "shown");
    reporter.request(5, (long) UNIT);
    reporter.request(6, 5000);
    new Client.VirtualThread("pad", this::runPad).start();
    new Client.VirtualThread("bulb", () -> runBulb(level)).start();
    reporter.test(channel -> press(channel == grasp));
  }

  static Client.Link reach(boolean listens, int port) throws Exception {
    if (!listens) return Client.Link.to(port);
    try (ServerSocket server = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return new Client.Link(server.accept());
    }
  }

  public static void main(String[] words) throws Exception {
    Client.clockPort = Integer.parseInt(words[0]);
    Client.Body reader =
        () -> {
          Client.ask(1);
          new Lamp(words[3], reach(words[1].equals("listen"), Integer.parseInt(words[2]))).run();
        };
    new Client.VirtualThread("reader", reader).start();
  }
}
