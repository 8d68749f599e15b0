/** Weak ROUNDS OBJECTS: very many short-lived objects with a finalizer, so that references take most of each pause. */
public class Weak {
    static volatile Object sink;
    static int finalized;

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        finalized++;
    }

    public static Object run(String[] arguments) throws Exception {
        int objects = Driver.number(arguments, 1, 1_500_000);
        for (int round = Driver.number(arguments, 0, 1); round > 0; round--) {
            for (int i = 0; i < objects; i++) {
                sink = new Weak();
            }
            Allocate.allocate(400 << 20, 4096);
            Thread.sleep(500);
        }
        return "";
    }
}
