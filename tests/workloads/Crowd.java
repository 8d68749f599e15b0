/**
 * Crowd ROUNDS [ARRAYS]: in each round, so many large arrays take the free regions while the young generation is full of
 * live objects.
 */
public class Crowd {
    static volatile Object sink;

    public static Object run(String[] arguments) throws Exception {
        for (int round = Driver.number(arguments, 0, 1); round > 0; round--) {
            // One array for all of them would be a large object itself, and keep them alive long after its death.
            Object young = new int[2000][1000][2];
            for (int i = 0; i < Driver.number(arguments, 1, 220); i++) {
                sink = new byte[900 << 10];
            }
            sink = young;
            sink = young = null;
        }
        return "";
    }
}
