/**
 * Shake MILLISECONDS [DEPTH]: asks for the stack of a busy thread again and again, by handshakes where the JVM can.
 * Gives how often it asked.
 */
public class Shake {
    static volatile boolean done;
    static volatile Object sink;

    static void busy(int depth) {
        if (depth > 0) {
            busy(depth - 1);
        }
        while (!done) {
            sink = null;
        }
    }

    public static Object run(String[] arguments) throws Exception {
        Thread thread = new Thread(() -> busy(Driver.number(arguments, 1, 300)), "shaken");
        done = false;
        thread.start();
        long asked = 0;
        for (long deadline = Driver.deadline(Driver.number(arguments, 0, 100)); System.nanoTime() < deadline; asked++) {
            sink = thread.getStackTrace();
        }
        done = true;
        thread.join();
        return asked;
    }
}
