import java.util.Arrays;

/** Repeat MILLISECONDS MILLISECONDS_BETWEEN WORKLOAD...: runs another workload again and again for that long. */
public class Repeat {
    public static Object run(String[] arguments) throws Exception {
        long deadline = Driver.deadline(Driver.number(arguments, 0, 0));
        do {
            Driver.main(new String[] {String.join(" ", Arrays.copyOfRange(arguments, 2, arguments.length))});
            Thread.sleep(Driver.number(arguments, 1, 0));
        } while (System.nanoTime() < deadline);
        return "";
    }
}
