import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Mapped open FILE MEGABYTES: maps a file. Mapped store: a thread index-writer stores to it, and this does not wait
 * for that. Mapped read MILLISECONDS: reads pages of it at random.
 */
public class Mapped {
    static MappedByteBuffer file;
    static volatile long sink;

    static void store() {
        file.put(0, (byte) 1);
        while (true) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }

    public static Object run(String[] arguments) throws Exception {
        if (arguments[0].equals("open")) {
            try (RandomAccessFile opened = new RandomAccessFile(arguments[1], "rw")) {
                file = opened.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, Driver.number(arguments, 2, 1) << 20);
            }
        } else if (arguments[0].equals("store")) {
            Thread writer = new Thread(Mapped::store, "index-writer");
            writer.setDaemon(true);
            writer.start();
        } else {
            java.util.Random random = new java.util.Random(1);
            for (long deadline = Driver.deadline(Driver.number(arguments, 1, 1000)); System.nanoTime() < deadline; ) {
                sink += file.get(random.nextInt(file.capacity()));
            }
        }
        return "";
    }
}
