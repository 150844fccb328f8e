import { downloadLibrary } from './download.js';
import { isolate } from './isolation.js';
import { Lab } from './lab.js';
import './style.css';

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);

async function main(): Promise<void> {
  const lab = new Lab();
  try {
    await lab.follow();
    await isolate();
    const library = await downloadLibrary((bytes, total) =>
      lab.status.busy(
        `Loading the JDK: ${megabytes(bytes)} of ${megabytes(total)} MB`,
        bytes / total,
      ),
    );
    await lab.start(library);
  } catch (error) {
    lab.status.say((error as Error).message, 'differ');
  }
}

void main();
