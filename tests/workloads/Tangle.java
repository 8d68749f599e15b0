import java.util.Arrays;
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
        // G1 walks the heap upwards and pushes only the objects that it has already passed (see
        // G1CMTask::make_reference_grey). The only way into the tangle is therefore a chain through
        // all parts of the heap, whose end is not reached until nearly everything has been passed.
        Object entrance = nodes[1];
        for (int i = 0; i < nodes.length; i += 1000) {
            Arrays.fill(nodes[i], entrance);
            entrance = nodes[i];
        }
        root = entrance;
        return "";
    }
}
