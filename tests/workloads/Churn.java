/** Churn MILLISECONDS [KILOBYTES_LIVE [THREADS]]: allocates as fast as it can; with 0 threads, in the caller's. */
public class Churn {
    static volatile Object sink;

    public static Object run(String[] arguments) throws Exception {
        long deadline = Driver.deadline(Driver.number(arguments, 0, 500));
        int live = Driver.number(arguments, 1, 20_000);
        Thread[] threads = new Thread[Driver.number(arguments, 2, 1)];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> allocate(deadline, live), "churn-" + i);
            threads[i].start();
        }
        if (threads.length == 0) {
            allocate(deadline, live);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return "";
    }

    static void allocate(long deadline, int live) {
        byte[][] ring = new byte[live][];
        do {
            try {
                for (int i = 0; i < live; i++) {
                    sink = ring[i] = new byte[1000];
                }
            } catch (OutOfMemoryError expectedInTinyHeaps) {
                java.util.Arrays.fill(ring, null);
            }
        } while (System.nanoTime() < deadline);
    }
}
