import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Copies of one class, each with a name and a loader of its own.
 * Copies ask TIMES: each copy gets hot, asks for a collection, and is dropped. It prints their names.
 * Copies leak MEGABYTES: keeps loaders until the metaspace holds so much. Copies drop MILLISECONDS: keeps none.
 * Copies hot COUNT MILLISECONDS: so many stay in use. Copies brief MILLISECONDS: each gets hot, and is dropped.
 */
public class Copies {
    static final List<IntUnaryOperator> KEPT = new ArrayList<>();
    static volatile int sink;
    static int made;

    public static class Copy00000 implements IntUnaryOperator {
        public int applyAsInt(int x) {
            if (x < 0) {
                System.gc();
            }
            for (int i = 0; i < 8; i++) {
                x = x % 3 == 0 ? x / 7 + i : x % 5 == 0 ? x * 31 : x ^ i;
            }
            return x;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    static String original() throws IOException {
        try (InputStream in = Copies.class.getResourceAsStream("Copies$Copy00000.class")) {
            byte[] code = new byte[in.available()];
            new DataInputStream(in).readFully(code);
            return new String(code, StandardCharsets.ISO_8859_1);
        }
    }

    static IntUnaryOperator copy(String original) throws Exception {
        String name = "Copy" + String.valueOf(100_000 + ++made % 100_000).substring(1);
        byte[] code = original.replace("Copy00000", name).getBytes(StandardCharsets.ISO_8859_1);
        return (IntUnaryOperator) new Loader().define(code).getConstructor().newInstance();
    }

    static void heat(IntUnaryOperator copy) {
        for (int i = 0; i < 1000; i++) {
            sink = copy.applyAsInt(i);
        }
    }

    static long metaspaceBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getCommitted()).sum();
    }

    public static Object run(String[] arguments) throws Exception {
        String original = original(), how = arguments[0];
        StringBuilder names = new StringBuilder();
        for (int i = how.equals("ask") ? Driver.number(arguments, 1, 1) : 0; i > 0; i--) {
            IntUnaryOperator copy = copy(original);
            heat(copy);
            sink = copy.applyAsInt(-1);
            names.append(copy.getClass().getName()).append(' ');
        }
        while (how.equals("hot") && KEPT.size() < Driver.number(arguments, 1, 1)) {
            KEPT.add(copy(original));
        }
        while (how.equals("leak") && metaspaceBytes() < (long) Driver.number(arguments, 1, 1) << 20) {
            for (int i = 0; i < 50; i++) {
                KEPT.add(copy(original));
            }
            Thread.sleep(5);
        }
        long deadline = Driver.deadline(how.equals("ask") || how.equals("leak") ? 0 : Driver.number(arguments, arguments.length - 1, 0));
        while (System.nanoTime() < deadline) {
            if (how.equals("hot")) {
                KEPT.forEach(Copies::heat);
                continue;
            }
            for (int i = 0; i < 50; i++) {
                IntUnaryOperator copy = copy(original);
                if (how.equals("brief")) {
                    heat(copy);
                }
            }
            Thread.sleep(5);
        }
        return names;
    }
}
