import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Safepoints TIMES: causes the shortest pauses there are, one after another. Gives their mean nanoseconds. */
public class Safepoints {
    public static Object run(String[] arguments) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int times = Driver.number(arguments, 0, 1);
        long start = System.nanoTime();
        for (int i = 0; i < times; i++) {
            threads.findDeadlockedThreads();
        }
        return (System.nanoTime() - start) / times;
    }
}
