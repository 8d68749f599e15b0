/** Stuck: makes one method hot. If a flag tells C2 to repeat that compile, it never gets to another method. */
public class Stuck {
    static volatile int sink;
    static int[] table = new int[64];

    static int tree(int depth, int x) {
        if (depth == 0) {
            return x;
        }
        table[x & 63] += x;
        return (x & 1) == 0 ? tree(depth - 1, x * 31 + 7 >>> 3) : tree(depth - 1, x ^ table[x >> 1 & 63]) + 1;
    }

    public static Object run(String[] arguments) {
        for (int i = 0; i < 200_000; i++) {
            sink = tree(12, i);
        }
        return "";
    }
}
