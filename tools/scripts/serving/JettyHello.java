// classpath: /usr/share/java/jetty9-server.jar:/usr/share/java/jetty9-util.jar:/usr/share/java/jetty9-http.jar:/usr/share/java/jetty9-io.jar:/usr/share/java/servlet-api.jar
// debian: libjetty9-java
// Jetty with its default threads and selectors. It prints its port, and serves until standard input ends.
import java.io.IOException;
import java.net.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;

public class JettyHello {
    public static void main(String[] args) throws Exception {
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        ServerConnector connector = (ServerConnector) server.getConnectors()[0];
        connector.setIdleTimeout(3_600_000);
        server.setHandler(new AbstractHandler() {
            public void handle(String path, Request base, HttpServletRequest in, HttpServletResponse out) throws IOException {
                out.setContentType("text/plain;charset=utf-8");
                out.getWriter().print("Hello, " + in.getParameter("name") + "!");
                base.setHandled(true);
            }
        });
        server.start();
        System.out.println(connector.getLocalPort());
        System.in.readAllBytes();
        System.exit(0);
    }
}
