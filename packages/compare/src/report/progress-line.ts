import type { Host } from '@zerospot/runtime';

const STDERR = 2;
const QUIET_MILLIS = 2000;
const REFRESH_MILLIS = 250;

/** Shows progress in one line of a terminal, but never in the midst of the program's own output. */
export class ProgressLine {
  private due = performance.now() + QUIET_MILLIS;
  private isShown = false;
  private isAtLineStart = true;

  /** @param draw Writes to the terminal at once. */
  constructor(private readonly draw: (text: string) => void) {}

  /** Draws the status, unless it was drawn a moment ago or the program is in the middle of a line. */
  show(status: string): void {
    if (!this.isAtLineStart || performance.now() < this.due) return;
    this.due = performance.now() + REFRESH_MILLIS;
    this.isShown = true;
    this.draw(`\r${status}\x1b[K`);
  }

  /** Erases the line, if it is shown. */
  clear(): void {
    if (this.isShown) this.draw('\r\x1b[K');
    this.isShown = false;
  }

  /** A Host that makes way for what the program prints, and for what is typed in answer. */
  sharedWith(host: Host): Host {
    const { files } = host;
    const [write, read, print] = [
      files.write.bind(files),
      files.read.bind(files),
      host.print.bind(host),
    ];
    files.write = (descriptor, bytes, position) => {
      if (descriptor <= STDERR && bytes.length > 0 && files.isTerminal(descriptor)) {
        this.clear();
        this.isAtLineStart = bytes.at(-1) === 0x0a;
      }
      return write(descriptor, bytes, position);
    };
    files.read = (descriptor, into, position) => {
      const count = read(descriptor, into, position);
      if (descriptor === 0 && files.isTerminal(0)) {
        this.clear();
        this.isAtLineStart = count !== undefined;
      }
      return count;
    };
    host.print = (text) => {
      this.clear();
      print(text);
    };
    return host;
  }
}
