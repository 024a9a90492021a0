import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A pool's threads take tasks, beside a timer, and make enough garbage to be collected. */
public final class Pool {
  private static final int TASKS = 40;
  private static final AtomicInteger finished = new AtomicInteger();

  private static String work(int task) throws InterruptedException {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 20_000 * (task % 4); i++) text.append(Integer.toHexString(i));
    if (task % 2 == 0) Thread.sleep(10);
    String name = Thread.currentThread().getName();
    return name + " did task " + task + " as number " + finished.incrementAndGet();
  }

  public static void main(String[] arguments) throws Exception {
    ScheduledExecutorService pool = Executors.newScheduledThreadPool(4);
    pool.scheduleAtFixedRate(
        () -> System.out.println("tick after " + finished.get()), 10, 10, TimeUnit.MILLISECONDS);
    CompletionService<String> results = new ExecutorCompletionService<>(pool);
    for (int i = 0; i < TASKS; i++) {
      int task = i;
      results.submit(() -> work(task));
    }
    for (int i = 0; i < TASKS; i++) {
      System.out.println(results.take().get());
      if (i == TASKS / 2) System.gc();
    }
    pool.shutdown();
    if (pool.awaitTermination(1, TimeUnit.MINUTES)) System.out.println("done");
  }
}
