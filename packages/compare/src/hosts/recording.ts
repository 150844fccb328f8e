import { crc32 } from 'node:zlib';
import type { Host } from '@zerospot/runtime';

type HostMethod = (...values: unknown[]) => unknown;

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

/** A Host whose every method is `method(name)`. */
function hostOf(method: (name: string) => HostMethod): Host {
  const methods: Record<string, HostMethod> = {};
  // `then` is not a method: a Host must survive being the value of a promise.
  return new Proxy(methods, {
    get: (_, name) =>
      typeof name === 'string' && name !== 'then' ? (methods[name] ??= method(name)) : undefined,
  }) as unknown as Host;
}

/** What a call is known by. What is written counts too, since native memory is not compared. */
function signatureOf(name: string, [descriptor, bytes]: unknown[]): string {
  if (name !== 'write') return name;
  return `write(${descriptor}, bytes with the CRC ${crc32(bytes as Uint8Array)})`;
}

/** Every answer that a Host gave to one VM, so that others can run the same with no effects. */
export class Recording {
  private readonly signatures: string[] = [];
  private readonly answers: unknown[] = [];
  private bytes = 0;

  /** Whether it has outgrown what may be kept in memory. */
  get isFull(): boolean {
    return this.answers.length > MAXIMUM_CALLS || this.bytes > MAXIMUM_BYTES;
  }

  /** A Host that passes each call on to `host`, and records the answer. */
  record(host: Host): Host {
    return hostOf((name) => {
      const method = (host[name as keyof Host] as HostMethod).bind(host);
      if (Object.hasOwn(UNRECORDED, name)) return method;
      return (...values) => {
        this.signatures.push(signatureOf(name, values));
        try {
          const answer = method(...values);
          if (answer instanceof Uint8Array) this.bytes += answer.length;
          this.answers.push(answer instanceof Uint8Array ? new Uint8Array(answer) : answer);
          return answer;
        } catch (error) {
          this.answers.push(new Failure(error));
          throw error;
        }
      };
    });
  }

  /** A Host that gives the recorded answers from the first on. It may follow one still recording. */
  replay(): Host {
    let next = 0;
    return hostOf((name) => {
      if (Object.hasOwn(UNRECORDED, name)) return UNRECORDED[name];
      return (...values) => {
        const [signature, recorded] = [signatureOf(name, values), this.signatures[next]];
        if (signature !== recorded) {
          throw new DepartureError(
            `the Host was asked for ${signature}, where the recording has ${recorded ?? 'ended'}`,
          );
        }
        const answer = this.answers[next++];
        if (answer instanceof Failure) throw answer.error;
        return answer;
      };
    });
  }
}
