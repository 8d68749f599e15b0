import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;

/**
 * Finalize DROPPED KEPT: makes objects with finalizers. Only the dropped ones may count as finalizable.
 * The kept ones, and as many dead phantom references, would show if jvmlag counted the wrong thing.
 */
public class Finalize {
    static final List<Object> kept = new ArrayList<>();
    static volatile int finalized;

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        finalized++;
    }

    public static Object run(String[] arguments) {
        for (int i = Driver.number(arguments, 0, 0); i > 0; i--) {
            new Finalize();
        }
        for (int i = Driver.number(arguments, 1, 0); i > 0; i--) {
            kept.add(new Finalize());
            kept.add(new PhantomReference<>(new Object(), new ReferenceQueue<>()));
        }
        return finalized;
    }
}
