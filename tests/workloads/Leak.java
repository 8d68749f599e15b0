import java.util.ArrayList;
import java.util.List;

/** Leak MILLISECONDS MEGABYTES: makes garbage at a steady pace, and keeps so much of it in that time. */
public class Leak {
    static final List<Object> KEPT = new ArrayList<>();

    public static Object run(String[] arguments) throws Exception {
        int milliseconds = Driver.number(arguments, 0, 1000), first = KEPT.size();
        long start = System.nanoTime(), kilobytes = Driver.number(arguments, 1, 10) << 10;
        for (long passed = 0; passed < milliseconds; passed = (System.nanoTime() - start) / 1_000_000) {
            while (KEPT.size() - first < kilobytes * passed / milliseconds) {
                KEPT.add(new byte[1000]);
            }
            Allocate.allocate(1 << 20, 1024);
            Thread.sleep(5);
        }
        return "";
    }
}
