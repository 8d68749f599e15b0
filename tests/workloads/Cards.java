import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/**
 * Dirties a known pattern of cards in the old generation. Needs compressed references.
 * Cards make MEGABYTES [KILOBYTES_PER_ARRAY], or Cards nodes MEGABYTES: makes the old objects.
 * Cards age COLLECTIONS: lets young collections promote them.
 * Cards clear: forgets the last pattern.
 * Cards dirty RUN PERIOD COLLECTIONS: dirties RUN cards in each PERIOD before each collection.
 * Cards touch COLLECTIONS: dirties every card of the nodes before each collection.
 */
public class Cards {
    static final int REFERENCES_PER_CARD = 128;
    static Object[][] arrays = {};
    static Node nodes;
    static volatile Object sink;

    /** 32 bytes, so 16 start in each card. */
    static final class Node {
        Node next;
        Object young;
        long padding;
        int more;
    }

    public static Object run(String[] arguments) {
        int first = Driver.number(arguments, 1, 0);
        switch (arguments[0]) {
            case "make":
                int kilobytes = Driver.number(arguments, 2, first << 10);
                arrays = new Object[(first << 10) / kilobytes][kilobytes * 256];
                break;
            case "nodes":
                for (int i = 0; i < first << 15; i++) {
                    Node node = new Node();
                    node.next = nodes;
                    nodes = node;
                }
                break;
            case "clear":
                for (Object[] array : arrays) {
                    Arrays.fill(array, null);
                }
                break;
            case "dirty":
                for (int i = Driver.number(arguments, 3, 1); i > 0; i--) {
                    dirty(first, Driver.number(arguments, 2, 1));
                    awaitCollection();
                }
                break;
            default:
                for (int i = 0; i < first; i++) {
                    Object young = new Object();
                    for (Node node = nodes; node != null && arguments[0].equals("touch"); node = node.next) {
                        node.young = young;
                    }
                    awaitCollection();
                }
        }
        return "";
    }

    static void dirty(int run, int period) {
        Object young = new Object();
        for (Object[] array : arrays) {
            for (int card = 0; card < array.length / REFERENCES_PER_CARD; card++) {
                if (card % period < run) {
                    array[card * REFERENCES_PER_CARD] = young;
                }
            }
        }
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += collector.getName().contains("Pauses") ? 0 : collector.getCollectionCount();
        }
        return count;
    }

    static void awaitCollection() {
        for (long before = collections(); collections() == before; ) {
            for (int i = 0; i < 20; i++) {
                sink = new byte[10_000];
            }
        }
    }
}
