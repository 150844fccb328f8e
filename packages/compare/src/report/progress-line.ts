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
    const [write, read, print] = [
      host.write.bind(host),
      host.read.bind(host),
      host.print.bind(host),
    ];
    host.write = (descriptor, bytes, position) => {
      if (descriptor <= STDERR && bytes.length > 0 && host.isTerminal(descriptor)) {
        this.clear();
        this.isAtLineStart = bytes.at(-1) === 0x0a;
      }
      return write(descriptor, bytes, position);
    };
    host.read = (descriptor, length, position) => {
      const bytes = read(descriptor, length, position);
      if (descriptor === 0 && host.isTerminal(0)) {
        this.clear();
        this.isAtLineStart = bytes !== undefined;
      }
      return bytes;
    };
    host.print = (text) => {
      this.clear();
      print(text);
    };
    return host;
  }
}
