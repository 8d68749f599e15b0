/** Collect TIMES [MILLISECONDS_BETWEEN]: calls System.gc(). Gives the bytes in use just before the first call, and after the last. */
public class Collect {
    public static Object run(String[] arguments) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        long before = runtime.totalMemory() - runtime.freeMemory();
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            System.gc();
            Thread.sleep(Driver.number(arguments, 1, 0));
        }
        return before + " " + (runtime.totalMemory() - runtime.freeMemory());
    }
}
