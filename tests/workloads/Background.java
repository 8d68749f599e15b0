/** Background WORKLOAD...: starts another workload, and does not wait for it. */
public class Background {
    public static Object run(String[] arguments) {
        Thread thread = new Thread(() -> {
            try {
                Driver.main(new String[] {String.join(" ", arguments)});
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }, "background");
        thread.setDaemon(true);
        thread.start();
        return "";
    }
}
