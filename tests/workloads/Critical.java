import java.util.Random;
import java.util.zip.Deflater;

/**
 * Critical ROUNDS: "zipper" compresses an array in one native call, which pins it, and the caller needs a
 * collection meanwhile. It prints the longest time that an allocation took.
 */
public class Critical {
    static volatile Object sink;

    static void compress(byte[] in, byte[] out) {
        Deflater deflater = new Deflater(9);
        deflater.setInput(in);
        deflater.finish();
        deflater.deflate(out);
        deflater.end();
    }

    public static Object run(String[] arguments) throws Exception {
        byte[] in = new byte[16 << 20], out = new byte[17 << 20];
        Random random = new Random(1);
        long longest = 0;
        for (int i = 0; i < in.length; i++) {
            in[i] = (byte) random.nextInt(64);
        }
        for (int round = Driver.number(arguments, 0, 1); round > 0; round--) {
            Thread zipper = new Thread(() -> compress(in, out), "zipper");
            zipper.start();
            while (zipper.isAlive()) {
                long before = System.nanoTime();
                sink = new byte[4096];
                longest = Math.max(longest, System.nanoTime() - before);
            }
        }
        return longest;
    }
}
