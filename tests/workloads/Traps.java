/**
 * Traps MILLISECONDS: a storm of deoptimizations. A frame that is deoptimized runs on in the
 * interpreter, and with -XX:PerMethodRecompilationCutoff=1 its compiled code is kept and traps again.
 */
public class Traps {
    static volatile int sink;

    static int choose(int which) {
        switch (which) {
            case 1: return sink + 1;
            case 2: return sink * 3;
            case 3: return sink ^ 5;
            default: break;
        }
        if (which == 4) {
            return sink - 7;
        }
        if (which == 5) {
            return sink / 9;
        }
        if (which == 6) {
            return sink % 11;
        }
        return which > 6 ? sink >> 2 : 0;
    }

    public static Object run(String[] arguments) {
        for (int which = 0; which < 7; which++) {
            for (int i = 0; i < 50_000; i++) {
                sink = choose(which);
            }
        }
        long calls = 0;
        for (long deadline = Driver.deadline(Driver.number(arguments, 0, 1000)); System.nanoTime() < deadline; calls++) {
            sink = choose(7 + (int) (calls & 7));
        }
        return calls;
    }
}
