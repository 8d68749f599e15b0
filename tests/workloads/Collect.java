/** Collect TIMES [MILLISECONDS_BETWEEN]: calls System.gc(). */
public class Collect {
    public static Object run(String[] arguments) throws Exception {
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            System.gc();
            Thread.sleep(Driver.number(arguments, 1, 0));
        }
        return "";
    }
}
