/** For `make demo`: warms up, collects, and now and then gives jvmlag something to explain. */
public class Demo {
    public static void main(String[] arguments) throws Exception {
        long deadline = Driver.deadline(1000 * Driver.number(arguments, 0, 3600));
        Driver.main(new String[] {"Retain 60", "Background Paced 3600000"});
        for (int round = 1; System.nanoTime() < deadline; round++) {
            Driver.main(new String[] {"Compile 300", "Paced 700"});
            if (round % 12 == 4) {
                Driver.main(new String[] {"SlowToStop 300 report-builder dump"});
            }
        }
    }
}
