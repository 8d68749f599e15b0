import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Stacks SHAPE CALLS [TIMES]: after so many calls, a thread asks for a collection from deep in a chain.
 * It prints the JVM's own trace of that line, with ';' between frames and '|' between times.
 */
public class Stacks {
    static volatile int sink;
    static boolean asks;

    static String ask() {
        if (!asks) {
            return null;
        }
        Throwable here = new Throwable(); Runtime.getRuntime().gc();
        return describe(here.getStackTrace());
    }

    static String describe(StackTraceElement[] frames) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : frames) {
            text.append(frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber() + ";");
        }
        return text.toString();
    }

    static String inner(int depth) {
        return depth == 0 ? ask() : outer(depth - 1);
    }

    static String outer(int depth) {
        sink++;
        return inner(depth);
    }

    public static String reflected() {
        Supplier<String> lambda = () -> outer(2);
        return lambda.get();
    }

    static String once(String shape) throws Exception {
        return shape.equals("reflection") ? (String) REFLECTED.invoke(null) : outer(shape.equals("deep") ? 200 : 5);
    }

    /** Its loop is entered only once, so the JIT compiles it by on-stack replacement. */
    static String repeat(String shape, int calls, int times) throws Exception {
        List<String> traces = new ArrayList<>();
        for (int i = 0; i < calls + times; i++) {
            asks = i >= calls;
            String trace = once(shape);
            if (trace != null) {
                traces.add(trace);
            }
        }
        return String.join("|", traces);
    }

    public static Object run(String[] arguments) throws Exception {
        String[] result = new String[1];
        Runnable work = () -> {
            try {
                result[0] = repeat(arguments[0], Driver.number(arguments, 1, 0), Driver.number(arguments, 2, 1));
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
        Thread thread = new Thread(work, "a-thread-that-asks-for-it");
        if (arguments[0].equals("virtual")) {
            thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
        } else {
            thread.start();
        }
        thread.join();
        return result[0];
    }

    static final Method REFLECTED;

    static {
        try {
            REFLECTED = Stacks.class.getMethod("reflected");
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
