import java.util.stream.IntStream;
import java.util.zip.Deflater;

/** Threads, garbage, native libraries, and the faults that the JVM turns into exceptions. */
public class Threads {
    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static int compressedLength(int n) {
        Deflater deflater = new Deflater();
        deflater.setInput(Integer.toString(n).repeat(1000).getBytes());
        deflater.finish();
        int length = deflater.deflate(new byte[65536]);
        deflater.end();
        return length;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(IntStream.range(0, 5000).parallel().map(Threads::compressedLength).sum());
        try {
            recurse(0);
        } catch (StackOverflowError error) {
            System.out.println("stack overflow");
        }
        try {
            System.out.println(System.getProperty("no such property").length());
        } catch (NullPointerException error) {
            System.out.println("null pointer");
        }
        System.gc();
        System.out.println(new ProcessBuilder("sh", "-c", "exit 7").start().waitFor());
    }
}
