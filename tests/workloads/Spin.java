/**
 * Spin MILLISECONDS [THREADS [MILLISECONDS_EACH]]: keeps threads busy, and allocates nothing. With a third number, each
 * thread exits after that long, and another takes its place.
 */
public class Spin {
    static void until(long deadline) {
        while (System.nanoTime() < deadline) {
            continue;
        }
    }

    public static Object run(String[] arguments) throws Exception {
        int milliseconds = Driver.number(arguments, 0, 1000);
        Thread[] threads = new Thread[Driver.number(arguments, 1, 1)];
        for (long deadline = Driver.deadline(milliseconds); System.nanoTime() < deadline; ) {
            long end = Math.min(deadline, Driver.deadline(Driver.number(arguments, 2, milliseconds)));
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> until(end), "spinner-" + i);
                threads[i].start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        return "";
    }
}
