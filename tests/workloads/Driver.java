import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;

/**
 * Runs the workload that each line of stdin names, and prints "done" with its result. It exits when
 * stdin closes, so a test that dies leaves no JVM behind. With arguments, it runs only those.
 */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        for (String line : arguments) {
            run(line);
        }
        if (arguments.length > 0) {
            return;
        }
        System.out.println("done");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            System.out.println("done " + run(line));
        }
        System.exit(0);
    }

    private static Object run(String line) throws Exception {
        String[] words = line.split(" ");
        Object rest = Arrays.copyOfRange(words, 1, words.length);
        return Class.forName(words[0]).getMethod("run", String[].class).invoke(null, rest);
    }

    static int number(String[] arguments, int index, int otherwise) {
        return index < arguments.length ? Integer.parseInt(arguments[index]) : otherwise;
    }

    static long deadline(int milliseconds) {
        return System.nanoTime() + milliseconds * 1_000_000L;
    }
}
