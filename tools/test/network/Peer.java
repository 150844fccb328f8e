import java.net.*;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.Callable;

/** The Java side of network.test.ts. The first argument names a method. */
public class Peer {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        Peer.class.getMethod(args[0]).invoke(null);
    }

    public static void openEach() {
        for (Callable<?> step : List.<Callable<?>>of(
                () -> new ServerSocket(0, 1, LOOPBACK), SocketChannel::open, () -> new DatagramSocket(0, LOOPBACK),
                () -> SocketChannel.open(StandardProtocolFamily.UNIX), NetworkInterface::getNetworkInterfaces,
                Selector::open, AsynchronousSocketChannel::open, () -> InetAddress.getByName("localhost"))) {
            try {
                System.out.println(step.call());
            } catch (Exception e) {
                System.out.println(e);
            }
        }
    }
}
