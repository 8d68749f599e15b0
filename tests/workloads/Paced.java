/** Paced MILLISECONDS: a healthy service, which allocates about 50 MB a second and keeps none. */
public class Paced {
    static volatile Object sink;

    public static Object run(String[] arguments) throws Exception {
        for (long deadline = Driver.deadline(Driver.number(arguments, 0, 1000)); System.nanoTime() < deadline; ) {
            for (int i = 0; i < 250; i++) {
                sink = new byte[1000];
            }
            Thread.sleep(5);
        }
        return "";
    }
}
