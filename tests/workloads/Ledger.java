import java.util.concurrent.CountDownLatch;

/** Ledger THREADS: "exec-holder" sleeps with a monitor that so many others wait for. It prints the trace of one of them. */
public class Ledger {
    static final Object LOCK = new Object();
    static final CountDownLatch HELD = new CountDownLatch(1);

    static void post() {
        synchronized (LOCK) {
            HELD.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static Thread start(String name) {
        Thread thread = new Thread(null, Ledger::post, name, 256 << 10);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static Object run(String[] arguments) throws Exception {
        Thread[] threads = new Thread[Driver.number(arguments, 0, 1)];
        start("exec-holder");
        HELD.await();
        for (int i = 0; i < threads.length; i++) {
            threads[i] = start("exec-" + i);
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
        }
        return Stacks.describe(threads[0].getStackTrace());
    }
}
