import java.util.concurrent.locks.LockSupport;

/** Sleepers THREADS [MILLISECONDS]: starts threads that sleep for ever, or that wake this often. */
public class Sleepers {
    static void sleep(long nanoseconds) {
        while (true) {
            LockSupport.parkNanos(nanoseconds);
        }
    }

    public static Object run(String[] arguments) {
        long nanoseconds = Driver.number(arguments, 1, Integer.MAX_VALUE) * 1_000_000L;
        for (int i = 0; i < Driver.number(arguments, 0, 1); i++) {
            Thread thread = new Thread(null, () -> sleep(nanoseconds), "sleeper-" + i, 256 << 10);
            thread.setDaemon(true);
            thread.start();
        }
        return "";
    }
}
