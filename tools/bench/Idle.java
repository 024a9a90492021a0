/** Sleeps for an hour while the JVM's own threads tick, and prints the nanoseconds that passed. */
public final class Idle {
  public static void main(String[] arguments) throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(3_600_000);
    System.out.println(System.nanoTime() - start);
  }
}
