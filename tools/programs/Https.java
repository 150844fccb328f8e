// The JDK's own HTTPS server on loopback, called by HttpClient and by HttpURLConnection.
import com.sun.net.httpserver.*;
import java.io.*;
import java.net.*;
import java.net.http.*;
import java.security.*;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.*;
import javax.net.ssl.*;

public class Https {
    /** One DER value, of less than 64 KiB. */
    static byte[] der(int tag, byte[]... parts) {
        var out = new ByteArrayOutputStream();
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        out.write(tag);
        if (length >= 128) out.write(length >= 256 ? 0x82 : 0x81);
        if (length >= 256) out.write(length >> 8);
        out.write(length);
        for (byte[] part : parts) out.writeBytes(part);
        return out.toByteArray();
    }

    /** The JDK has no public way to make a certificate. RFC 5280 §4.1 has the fields. */
    static Certificate selfSigned(KeyPair keys) throws Exception {
        byte[] ecdsaWithSha256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");
        byte[] name = new javax.security.auth.x500.X500Principal("CN=localhost").getEncoded();
        byte[] validity = der(0x30, der(0x17, "000101000000Z".getBytes()), der(0x18, "99991231235959Z".getBytes()));
        byte[] body = der(0x30, der(2, new byte[] { 1 }), ecdsaWithSha256, name, validity, name, keys.getPublic().getEncoded());
        var signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(keys.getPrivate());
        signature.update(body);
        byte[] whole = der(0x30, body, ecdsaWithSha256, der(3, new byte[1], signature.sign()));
        return CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(whole));
    }

    static SSLContext context() throws Exception {
        var generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair keys = generator.generateKeyPair();
        // PKCS #12 would spend seconds on stretching the password.
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setKeyEntry("localhost", keys.getPrivate(), new char[0], new Certificate[] { selfSigned(keys) });
        var owners = KeyManagerFactory.getInstance("SunX509");
        owners.init(store, new char[0]);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(owners.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    public static void main(String[] args) throws Exception {
        SSLContext context = context();
        SSLContext.setDefault(context);
        var server = HttpsServer.create(new InetSocketAddress("localhost", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        server.createContext("/", exchange -> {
            String answer = exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + exchange.getRequestBody().readAllBytes().length;
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(answer.getBytes());
            exchange.close();
        });
        server.start();
        var root = URI.create("https://localhost:" + server.getAddress().getPort());

        var request = HttpRequest.newBuilder(root.resolve("/client")).POST(HttpRequest.BodyPublishers.ofByteArray(new byte[20_000])).build();
        var response = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build().send(request, HttpResponse.BodyHandlers.ofString());
        System.out.println(response.body() + " " + response.sslSession().get().getProtocol());

        var connection = (HttpsURLConnection) root.resolve("/connection").toURL().openConnection(Proxy.NO_PROXY);
        connection.connect();
        System.out.println(connection.getCipherSuite() + " " + connection.getPeerPrincipal());
        System.out.println(new String(connection.getInputStream().readAllBytes()));
        server.stop(0);
    }
}
