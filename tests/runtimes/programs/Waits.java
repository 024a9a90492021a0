import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Usage: Waits UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each. */
public final class Waits {
  interface Wait {
    void run() throws Exception;
  }

  static void measure(String name, Wait wait) throws Exception {
    long start = System.nanoTime();
    wait.run();
    System.out.println(name + " " + (System.nanoTime() - start));
  }

  static void silentSocket(int unit) throws Exception {
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      socket.setSoTimeout(unit);
      socket.receive(new DatagramPacket(new byte[1], 1));
    } catch (SocketTimeoutException expected) {
      System.gc();
    }
  }

  public static void main(String[] arguments) throws Exception {
    int unit = Integer.parseInt(arguments[0]);
    TimeUnit ms = TimeUnit.MILLISECONDS;
    measure("sleep", () -> Thread.sleep(unit));
    measure("latch", () -> new CountDownLatch(1).await(unit, ms));
    measure("socket", () -> silentSocket(unit));
    measure(
        "answer",
        () -> new CompletableFuture<>().completeOnTimeout(1, unit, ms).get(1000L * unit, ms));
  }
}
