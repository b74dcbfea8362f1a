import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Answers each request on the socket that it is given, with one call of statvfs64. */
public class Answer {
	static final byte[] REPLY = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok\n".getBytes();
	static volatile byte[] garbage;

	static void serve(SocketChannel client) {
		try (client) {
			var lines = new BufferedReader(Channels.newReader(client, "UTF-8"));
			for (String line; (line = lines.readLine()) != null;) {
				if (!line.isEmpty())
					continue;
				new File("/").getUsableSpace();
				garbage = new byte[1 << 16];
				client.write(ByteBuffer.wrap(REPLY));
			}
		} catch (IOException failure) {
			Runtime.getRuntime().halt(1);
		}
	}

	public static void main(String[] arguments) throws IOException {
		var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
		server.bind(UnixDomainSocketAddress.of(arguments[0]));
		for (;;) {
			var client = server.accept();
			new Thread(() -> serve(client)).start();
		}
	}
}
