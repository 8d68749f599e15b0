import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.Collections;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compile MILLISECONDS: runs javac in this JVM, which gives the JIT thousands of methods. */
public class Compile {
    static final String SOURCE = "import java.util.*; class A { int f(List<String> l) {"
            + " return l.stream().mapToInt(s -> s.length() + 1).sum(); } }";

    public static Object run(String[] arguments) throws Exception {
        long deadline = Driver.deadline(Driver.number(arguments, 0, 1000));
        int rounds = 0;
        do {
            compile();
            rounds++;
        } while (System.nanoTime() < deadline);
        return rounds;
    }

    static void compile() throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileObject file = new SimpleJavaFileObject(URI.create("memory:///A.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return SOURCE;
            }

            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream();
            }
        };
        try (JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return file;
            }
        }) {
            if (!compiler.getTask(null, files, null, Collections.singleton("-proc:none"), null, Collections.singleton(file)).call()) {
                throw new IllegalStateException("javac failed");
            }
        }
    }
}
