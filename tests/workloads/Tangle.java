import java.util.Random;

/** Tangle: a million objects linked at random from one root, which overflow a small mark stack. */
public class Tangle {
    static Object root;

    public static Object run(String[] arguments) {
        Object[][] nodes = new Object[1_000_000][4];
        Random random = new Random(1);
        System.gc();
        for (Object[] node : nodes) {
            for (int i = 0; i < node.length; i++) {
                node[i] = nodes[random.nextInt(nodes.length)];
            }
        }
        root = nodes[0];
        return "";
    }
}
