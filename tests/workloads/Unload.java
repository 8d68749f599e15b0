import java.io.DataInputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Unload LOADERS HIDDEN: defines a class in so many throw-away loaders, and so many hidden classes. */
public class Unload {
    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static Object run(String[] arguments) throws Exception {
        byte[] bytes = classFile("Disposable");
        for (int i = Driver.number(arguments, 0, 0); i > 0; i--) {
            new Loader().define(bytes);
        }
        for (int i = Driver.number(arguments, 1, 0); i > 0; i--) {
            defineHidden(bytes);
        }
        return "";
    }

    static byte[] classFile(String name) throws Exception {
        try (DataInputStream in = new DataInputStream(Unload.class.getResourceAsStream(name + ".class"))) {
            byte[] bytes = new byte[in.available()];
            in.readFully(bytes);
            return bytes;
        }
    }

    /** By reflection, since JDK 8 must be able to run this class. */
    static void defineHidden(byte[] bytes) throws Exception {
        for (Method method : MethodHandles.Lookup.class.getMethods()) {
            if (method.getName().equals("defineHiddenClass")) {
                Object noOptions = Array.newInstance(method.getParameterTypes()[2].getComponentType(), 0);
                method.invoke(MethodHandles.lookup(), bytes, true, noOptions);
                return;
            }
        }
        Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        unsafe.getType().getMethod("defineAnonymousClass", Class.class, byte[].class, Object[].class)
                .invoke(unsafe.get(null), Unload.class, bytes, null);
    }
}

class Disposable {
}
