/** Trickle: allocates about 1 MB a second for ever, which in a small young generation is a collection each second or two. */
public class Trickle {
    static volatile Object sink;

    public static Object run(String[] arguments) throws Exception {
        while (true) {
            for (int i = 0; i < 25; i++) {
                sink = new byte[10_000];
            }
            Thread.sleep(250);
        }
    }
}
