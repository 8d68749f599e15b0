/** Keep COUNT KILOBYTES: keeps so many arrays of that size alive. */
public class Keep {
    static byte[][] kept;

    public static Object run(String[] arguments) {
        kept = new byte[Driver.number(arguments, 0, 1)][Driver.number(arguments, 1, 1) << 10];
        return "";
    }
}
