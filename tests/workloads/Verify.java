import java.util.ArrayList;
import java.util.List;

/** Verify MILLISECONDS: keeps the compilers and the collector busy, and fails if a result is ever wrong. */
public class Verify {
    public static Object run(String[] arguments) throws Exception {
        long deadline = Driver.deadline(Driver.number(arguments, 0, 1000)), rounds = 0;
        do {
            List<Long> numbers = new ArrayList<>();
            for (long i = 0; i < 100_000; i++) {
                numbers.add(i * i);
            }
            if (numbers.stream().mapToLong(Long::longValue).sum() != 333_328_333_350_000L) {
                Runtime.getRuntime().halt(70);
            }
            if (rounds++ % 50 == 0) {
                Driver.main(new String[] {"Compile 0", "Unload 5 5", "Dumps 1"});
            }
        } while (System.nanoTime() < deadline);
        return rounds;
    }
}
