/** Allocate MEGABYTES [KILOBYTES_EACH [THREADS]]: makes that much garbage, in threads that then exit, or in the caller's. */
public class Allocate {
    static volatile Object sink;

    static void allocate(long bytes, int each) {
        for (long i = bytes / each; i > 0; i--) {
            sink = new byte[each - 16];
        }
    }

    public static Object run(String[] arguments) throws Exception {
        long bytes = (long) Driver.number(arguments, 0, 100) << 20;
        int each = Driver.number(arguments, 1, 1) << 10, threads = Driver.number(arguments, 2, 0);
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(() -> allocate(bytes / threads, each), "allocator");
            thread.start();
            thread.join();
        }
        allocate(threads == 0 ? bytes : 0, each);
        return "";
    }
}
