import { crc32 } from 'node:zlib';
import { type Host, type HostMethod, interpose } from '@zerospot/runtime';

/** The calls that concern the process and not the program. A replay has nothing to wait for. */
const UNRECORDED: Readonly<Record<string, HostMethod>> = {
  wait: () => Promise.resolve(),
  wake: () => {},
  setKeepAlive: () => {},
  dispose: () => {},
} satisfies Partial<Host>;

const MAXIMUM_CALLS = 20_000_000;
const MAXIMUM_BYTES = 2 ** 31;

/** A replaying VM asked its Host for something that the recorded one did not. */
export class DepartureError extends Error {
  override readonly name = 'DepartureError';
}

class Failure {
  constructor(readonly error: unknown) {}
}

/** The answer of a call that fills an array, with what it put there. */
class Filled {
  constructor(
    readonly answer: unknown,
    readonly bytes: Uint8Array,
  ) {}
}

const isBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array;
const fills = (name: string): boolean => /\.(read|receive)/.test(name);

/** What a call is known by. What is written counts too, since native memory is not compared. */
function signatureOf(name: string, values: unknown[]): string {
  const bytes = values.find(isBytes);
  if (!bytes || fills(name)) return name;
  return `${name}(${String(values[0])}, bytes with the CRC ${crc32(bytes)})`;
}

/** Every answer that a Host gave to one VM, so that others can run the same with no effects. */
export class Recording {
  private readonly signatures: string[] = [];
  private readonly answers: unknown[] = [];
  private bytes = 0;
  /** The Host that is recorded. A replay has the same methods. */
  private host: Host | undefined;

  /** Whether it has outgrown what may be kept in memory. */
  get isFull(): boolean {
    return this.answers.length > MAXIMUM_CALLS || this.bytes > MAXIMUM_BYTES;
  }

  /** A Host that passes each call on to `host`, and records the answer. */
  record(host: Host): Host {
    this.host = host;
    return interpose(host, (name, method) => {
      if (Object.hasOwn(UNRECORDED, name)) return method;
      const isFilling = fills(name);
      return (...values) => {
        this.signatures.push(signatureOf(name, values));
        try {
          const answer = method(...values);
          const into = isFilling && answer !== undefined ? values.find(isBytes) : undefined;
          this.answers.push(into ? this.keep(answer, into) : answer);
          return answer;
        } catch (error) {
          this.answers.push(new Failure(error));
          throw error;
        }
      };
    });
  }

  /**
   * A Host that gives the recorded answers from the first on. It may follow one still recording.
   *
   * @param live What `record` gave. If given, the run goes on there once the recording has ended.
   */
  replay(live?: Host): Host {
    let next = 0;
    const isLive = (): boolean => live !== undefined && next === this.answers.length;
    return interpose(live ?? this.host!, (name, method) => {
      if (name === 'wait') return (millis) => (isLive() ? method : UNRECORDED.wait)(millis);
      if (Object.hasOwn(UNRECORDED, name)) return UNRECORDED[name];
      return (...values) => {
        if (isLive()) {
          next++;
          return method(...values);
        }
        const [signature, recorded] = [signatureOf(name, values), this.signatures[next]];
        if (signature !== recorded) {
          throw new DepartureError(
            `the Host was asked for ${signature}, where the recording has ${recorded ?? 'ended'}`,
          );
        }
        const answer = this.answers[next++];
        if (answer instanceof Failure) throw answer.error;
        if (!(answer instanceof Filled)) return answer;
        values.find(isBytes)!.set(answer.bytes);
        return answer.answer;
      };
    });
  }

  private keep(answer: unknown, into: Uint8Array): Filled {
    const count = typeof answer === 'number' ? answer : (answer as { count: number }).count;
    const bytes = new Uint8Array(into.subarray(0, count));
    this.bytes += bytes.length;
    return new Filled(answer, bytes);
  }
}
