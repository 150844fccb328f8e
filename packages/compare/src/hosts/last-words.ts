import { type Host, interpose } from '@zerospot/runtime';

const STDERR = 2;
/** How `ThreadGroup.uncaughtException` begins. */
const OPENING = 'Exception in thread "';
const KEPT_CHARACTERS = 2000;

/** Listens to a program's standard error for an exception that nothing has caught. */
export class LastWords {
  /** The start of what was printed of the last one. */
  uncaught: string | undefined;
  private readonly decoder = new TextDecoder();

  /** A Host like `host`, to which this listens. */
  listenTo(host: Host): Host {
    return interpose(host, (name, method) => {
      if (name !== 'files.write') return method;
      return (descriptor, bytes, ...rest) => {
        const count = method(descriptor, bytes, ...rest) as number | undefined;
        if (descriptor === STDERR && count) this.hear((bytes as Uint8Array).slice(0, count));
        return count;
      };
    });
  }

  private hear(bytes: Uint8Array): void {
    const text = this.decoder.decode(bytes, { stream: true });
    const start = text.lastIndexOf(OPENING);
    if (start >= 0) this.uncaught = text.slice(start);
    else if (this.uncaught !== undefined) this.uncaught += text;
    this.uncaught = this.uncaught?.slice(0, KEPT_CHARACTERS);
  }
}
