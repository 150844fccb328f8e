// classpath: /usr/share/java/pdfbox2.jar:/usr/share/java/fontbox2.jar:/usr/share/java/commons-logging.jar
// options: -Djava.awt.headless=true
// debian: libpdfbox2-java openjdk-17-jre fonts-dejavu-core
// Writes a PDF with a picture and an embedded font, reads its text back, and renders it.
import java.awt.*;
import java.awt.image.BufferedImage;
import java.io.*;
import java.util.Arrays;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.graphics.image.LosslessFactory;
import org.apache.pdfbox.rendering.PDFRenderer;
import org.apache.pdfbox.text.PDFTextStripper;

public class PdfBoxApp {
    public static void main(String[] args) throws Exception {
        BufferedImage picture = new BufferedImage(16, 16, BufferedImage.TYPE_INT_ARGB);
        for (int at = 0; at < 256; at++) picture.setRGB(at % 16, at / 16, Color.HSBtoRGB(at / 256f, 1, 1));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (PDDocument document = new PDDocument()) {
            document.addPage(new PDPage(new PDRectangle(160, 80)));
            try (PDPageContentStream page = new PDPageContentStream(document, document.getPage(0))) {
                page.drawImage(LosslessFactory.createFromImage(document, picture), 100, 10, 48, 48);
                page.beginText();
                page.setFont(PDType0Font.load(document, new File("/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf")), 14);
                page.newLineAtOffset(8, 40);
                page.showText("Invoice 17");
                page.endText();
            }
            document.save(file);
        }
        try (PDDocument document = PDDocument.load(file.toByteArray())) {
            System.out.println(new PDFTextStripper().getText(document).trim());
            BufferedImage page = new PDFRenderer(document).renderImage(0);
            int[] pixels = page.getRGB(0, 0, 160, 80, null, 0, 160);
            System.out.println(Arrays.stream(pixels).filter(pixel -> pixel != -1).count() + " " + Arrays.hashCode(pixels));
        }
    }
}
