/** Crowd ROUNDS: large arrays take every free region while the young generation is full of live objects. */
public class Crowd {
    static volatile Object sink;

    public static Object run(String[] arguments) throws Exception {
        for (int round = Driver.number(arguments, 0, 1); round > 0; round--) {
            Object[] young = new Object[2_000_000];
            for (int i = 0; i < young.length; i++) {
                young[i] = new int[2];
            }
            for (int i = 0; i < 220; i++) {
                sink = new byte[900 << 10];
            }
            sink = young;
            sink = young = null;
        }
        return "";
    }
}
