import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URLDecoder;
import java.nio.file.Files;

/**
 * SlowToStop MILLISECONDS URL_ENCODED_NAME [dump]: asks for a collection, or a thread dump, while a
 * thread of that name is in a counted loop, where compiled code has no safepoint. The thread lives on.
 */
public class SlowToStop {
    static volatile long sink;

    static long spin(int rounds) {
        long value = 1;
        for (int i = 0; i < rounds; i++) {
            value = value * 6364136223846793005L + (value >>> 29) + i;
        }
        return value;
    }

    static boolean isCompiling(File thread) {
        try {
            String status = new String(Files.readAllBytes(new File(thread, "stat").toPath()), "ISO-8859-1");
            return status.contains(") R ") && (status.contains("(C1 Comp") || status.contains("(C2 Comp"));
        } catch (IOException ended) {
            return false;
        }
    }

    /** Busy compilers would delay the loop's compile. They also run on in a pause, and take the VM thread's CPU. */
    static void awaitIdleCompilers() throws InterruptedException {
        for (int idleLooks = 0; idleLooks < 3; Thread.sleep(10)) {
            idleLooks++;
            for (File thread : new File("/proc/self/task").listFiles()) {
                idleLooks = isCompiling(thread) ? 0 : idleLooks;
            }
        }
    }

    static int roundsFor(int milliseconds) throws InterruptedException {
        awaitIdleCompilers();
        // Ten times as many calls as it takes for C2 to compile it.
        for (int i = 0; i < 150_000; i++) {
            sink = spin(50);
        }
        awaitIdleCompilers();
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            long start = System.nanoTime();
            sink = spin(1_000_000);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return (int) Math.min(milliseconds * 1e12 / fastest, Integer.MAX_VALUE - 1024);
    }

    @SuppressWarnings("deprecation")
    public static Object run(String[] arguments) throws Exception {
        int rounds = roundsFor(Driver.number(arguments, 0, 300));
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Thread thread = new Thread(() -> {
            sink = spin(rounds);
            while (true) {
                java.util.concurrent.locks.LockSupport.park();
            }
        }, URLDecoder.decode(arguments[1], "UTF-8"));
        thread.setDaemon(true);
        thread.start();
        // Only the loop takes that much CPU time.
        while (threads.getThreadCpuTime(thread.getId()) < 10_000_000) {
            Thread.sleep(1);
        }
        if (arguments.length > 2) {
            Thread.getAllStackTraces();
        } else {
            System.gc();
        }
        return "";
    }
}
