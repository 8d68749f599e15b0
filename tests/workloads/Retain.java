import java.util.ArrayList;
import java.util.List;

/** Retain MEGABYTES: keeps so much more alive, in small linked objects that are slow to trace. */
public class Retain {
    static final List<Object> kept = new ArrayList<>();

    public static Object run(String[] arguments) {
        for (int megabytes = Driver.number(arguments, 0, 100); megabytes > 0; megabytes--) {
            Object[] chain = null;
            for (int i = 0; i < (1 << 20) / 24; i++) {
                chain = new Object[] {chain};
            }
            kept.add(chain);
        }
        return "";
    }
}
