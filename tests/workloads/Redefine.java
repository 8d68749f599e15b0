import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;

/** Redefine TIMES: redefines a class, and gives the nanoseconds that this took. It must be the JVM's agent. */
public class Redefine {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static Object run(String[] arguments) throws Exception {
        ClassDefinition definition = new ClassDefinition(Collect.class, Unload.classFile("Collect"));
        long start = System.nanoTime();
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            instrumentation.redefineClasses(definition);
        }
        return System.nanoTime() - start;
    }
}
