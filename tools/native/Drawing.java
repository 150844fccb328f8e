// options: -Djava.awt.headless=true
// Java 2D through each of the JDK's libraries: loops, fonts, colour management, image operations and JPEG.
import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.font.TextLayout;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import javax.imageio.ImageIO;

public class Drawing {
    static void show(String label, BufferedImage image) {
        int width = image.getWidth(), height = image.getHeight();
        System.out.println(label + " " + width + "x" + height + " " + Arrays.hashCode(image.getRGB(0, 0, width, height, null, 0, width)));
    }

    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(96, 48, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        pen.setPaint(new GradientPaint(0, 0, Color.BLUE, 96, 48, Color.WHITE));
        pen.fillRect(0, 0, 96, 48);
        pen.setColor(Color.RED);
        pen.drawLine(0, 47, 95, 3);
        pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        pen.setComposite(AlphaComposite.SrcOver.derive(0.6f));
        pen.setStroke(new BasicStroke(3, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND, 1, new float[] {6, 5}, 0));
        pen.draw(new Ellipse2D.Double(4, 4, 60, 36));
        show("shapes", image);

        Font font = new Font(Font.SERIF, Font.BOLD, 16);
        pen.setFont(font);
        pen.drawString("zerospot", 10, 20);
        TextLayout shaped = new TextLayout("office \u0633\u0644\u0627\u0645", font, pen.getFontRenderContext());
        shaped.draw(pen, 4, 40);
        show("text " + pen.getFontMetrics().stringWidth("zerospot") + " " + shaped.getAdvance(), image);

        show("grey", new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, null));
        show("blurred", new ConvolveOp(new Kernel(3, 1, new float[] {0.25f, 0.5f, 0.25f})).filter(image, null));
        show("turned", new AffineTransformOp(AffineTransform.getRotateInstance(0.3), AffineTransformOp.TYPE_BICUBIC).filter(image, null));

        for (String format : new String[] {"png", "jpeg", "gif"}) {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            ImageIO.write(image, format, file);
            show(format, ImageIO.read(new ByteArrayInputStream(file.toByteArray())));
        }
        try {
            ImageIO.read(new ByteArrayInputStream(new byte[] {-1, (byte) 0xd8, -1, (byte) 0xc0, 0, 2, -1, (byte) 0xd9}));
        } catch (IOException e) {
            System.out.println(e);
        }
    }
}
