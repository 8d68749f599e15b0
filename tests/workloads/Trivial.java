import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;

/**
 * Trivial CLASSES: calls 5,000 new, empty methods for each class. With -Xcomp, that is as many compiles a
 * second as a JVM can do.
 */
public class Trivial {
    static final int METHODS = 5000;
    static final int UTF8 = 1, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12, STATIC = 8, INVOKE_STATIC = 0xb8, RETURN = 0xb1;
    /** Places in the constant pool. Each method then has its name, its name and type, and itself. */
    static final int THIS = 2, OBJECT = 4, CODE = 5, SIGNATURE = 6, INITIALIZER = 7, FIRST_METHOD = 8;

    public static Object run(String[] arguments) throws Exception {
        byte[] bytes = classFile();
        for (int i = Driver.number(arguments, 0, 1); i > 0; i--) {
            Class.forName("Empty", true, new Unload.Loader().define(bytes).getClassLoader());
        }
        return "";
    }

    static byte[] classFile() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(), calls = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        shorts(out, 0xcafe, 0xbabe, 0, 50, FIRST_METHOD + 3 * METHODS);
        text(out, "Empty");
        tagged(out, CLASS, THIS - 1);
        text(out, "java/lang/Object");
        tagged(out, CLASS, OBJECT - 1);
        text(out, "Code");
        text(out, "()V");
        text(out, "<clinit>");
        for (int i = 0, name = FIRST_METHOD; i < METHODS; i++, name += 3) {
            text(out, "m" + i);
            tagged(out, NAME_AND_TYPE, name, SIGNATURE);
            tagged(out, METHOD, THIS, name + 1);
            tagged(new DataOutputStream(calls), INVOKE_STATIC, name + 2);
        }
        shorts(out, 0, THIS, OBJECT, 0, 0, METHODS + 1);
        for (int i = 0; i < METHODS; i++) {
            method(out, FIRST_METHOD + 3 * i, new byte[0]);
        }
        method(out, INITIALIZER, calls.toByteArray());
        shorts(out, 0);
        return bytes.toByteArray();
    }

    static void method(DataOutputStream out, int name, byte[] code) throws Exception {
        shorts(out, STATIC, name, SIGNATURE, 1, CODE, 0, 13 + code.length, 0, 0, 0, code.length + 1);
        out.write(code);
        tagged(out, RETURN, 0, 0);
    }

    static void text(DataOutputStream out, String text) throws Exception {
        out.write(UTF8);
        out.writeUTF(text);
    }

    static void tagged(DataOutputStream out, int tag, int... values) throws Exception {
        out.write(tag);
        shorts(out, values);
    }

    static void shorts(DataOutputStream out, int... values) throws Exception {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
