import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;

/** OddNames: has a method compiled whose name javac would not allow, and is not valid UTF-8. */
public class OddNames {
    public static Object run(String[] arguments) throws Exception {
        String file = new String(Unload.classFile("Odd"), StandardCharsets.ISO_8859_1)
                .replace("tenLetters", "=\"&'\033\300\200\355\240\200");
        Method method = new Unload.Loader().define(file.getBytes(StandardCharsets.ISO_8859_1)).getDeclaredMethods()[0];
        method.setAccessible(true);
        for (int i = 0; i < 20_000; i++) {
            method.invoke(null, i);
        }
        Thread.sleep(200);
        return "";
    }
}

class Odd {
    static int tenLetters(int value) {
        return value * 31 + 7;
    }
}
