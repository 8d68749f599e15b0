import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.net.URLDecoder;

/**
 * SlowToStop MILLISECONDS URL_ENCODED_NAME [dump]: asks for a collection, or a thread dump, while a
 * thread of that name is in a counted loop, where compiled code has no safepoint. The thread lives on.
 */
public class SlowToStop {
    static volatile long sink;
    static volatile boolean looping;

    static long spin(int rounds) {
        long value = 1;
        for (int i = 0; i < rounds; i++) {
            value = value * 6364136223846793005L + (value >>> 29) + i;
        }
        return value;
    }

    static int roundsFor(int milliseconds) throws InterruptedException {
        // Until the compilers have nothing left to do, so that the loop has been compiled by C2.
        CompilationMXBean compilers = ManagementFactory.getCompilationMXBean();
        for (long before = -1; before != compilers.getTotalCompilationTime(); Thread.sleep(150)) {
            before = compilers.getTotalCompilationTime();
            for (int i = 0; i < 30_000; i++) {
                sink = spin(50);
            }
        }
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            long start = System.nanoTime();
            sink = spin(1_000_000);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return (int) Math.min(milliseconds * 1e12 / fastest, Integer.MAX_VALUE - 1024);
    }

    public static Object run(String[] arguments) throws Exception {
        int rounds = roundsFor(Driver.number(arguments, 0, 300));
        looping = false;
        Thread thread = new Thread(() -> {
            looping = true;
            sink = spin(rounds);
            while (true) {
                java.util.concurrent.locks.LockSupport.park();
            }
        }, URLDecoder.decode(arguments[1], "UTF-8"));
        thread.setDaemon(true);
        thread.start();
        while (!looping) {
            Thread.sleep(1);
        }
        Thread.sleep(20);
        if (arguments.length > 2) {
            Thread.getAllStackTraces();
        } else {
            System.gc();
        }
        return "";
    }
}
