// Makes a PDF with Apache PDFBox, and puts a picture in it that Java 2D has drawn.
//
//   node tools/examples/pdf.js hello.pdf      (on Debian: apt install libpdfbox2-java openjdk-17-jre)
import { createVm } from 'zerospot';

const classPath = ['pdfbox2', 'fontbox2', 'commons-logging'].map(
  (jar) => `/usr/share/java/${jar}.jar`,
);
const vm = await createVm({ classPath, javaOptions: ['-Djava.awt.headless=true'] });
const pdfbox = (name) => vm.class(`org.apache.pdfbox.pdmodel.${name}`);

const BufferedImage = vm.class('java.awt.image.BufferedImage');
const picture = await BufferedImage.new(200, 200, await BufferedImage.get('TYPE_INT_ARGB'));
const pen = await picture.createGraphics();
await pen.setColor(await vm.class('java.awt.Color').new(0xe0_7020));
await pen.fillOval(0, 0, 200, 200);

const document = await pdfbox('PDDocument').new();
const page = await pdfbox('PDPage').new();
await document.addPage(page);
const content = await pdfbox('PDPageContentStream').new(document, page);
await content.drawImage(
  await pdfbox('graphics.image.LosslessFactory').createFromImage(document, picture),
  72,
  480,
);
await content.beginText();
await content.setFont(await pdfbox('font.PDType1Font').get('HELVETICA'), 24);
await content.newLineAtOffset(72, 710);
await content.showText('Hello from Node');
await content.endText();
await content.close();
await document.save(process.argv[2] ?? 'hello.pdf');
await document.close();
