import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Dumps TIMES: pauses that no GC log shows, a thread dump and a search for deadlocks each time. */
public class Dumps {
    public static Object run(String[] arguments) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            Thread.getAllStackTraces();
            threads.findDeadlockedThreads();
        }
        return "";
    }
}
