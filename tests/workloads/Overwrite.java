/**
 * Overwrite THREADS: starts threads that go on replacing references, and mostly sleep. While a collector
 * marks, each of them holds one of its work packets, for the objects that it has overwritten.
 */
public class Overwrite {
    static void overwrite() {
        Object[] slots = new Object[1000];
        for (int i = 0; ; i = (i + 1) % slots.length) {
            slots[i] = new Object();
            java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
        }
    }

    public static Object run(String[] arguments) {
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            Thread thread = new Thread(Overwrite::overwrite);
            thread.setDaemon(true);
            thread.start();
        }
        return "";
    }
}
