import type { Ref } from '@zerospot/arena';
import {
  Errno,
  HostError,
  JavaError,
  type JavaField,
  javaField,
  type JavaThread,
  type OpenOptions,
  Readiness,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { platformBytes } from '../system/environment.js';
import { failureOf, ioException, orIoException, withIoException } from '../system/errors.js';
import { FileType, openFile, typeOf } from '../system/files.js';
import { appendField, descriptorField, descriptorOf } from './file-descriptor.js';

const oneByte = new Uint8Array(new ArrayBuffer(1));

/** What FileInputStream, FileOutputStream and RandomAccessFile have in common. */
export class FileStream {
  private readonly field: JavaField;

  constructor(className: string) {
    this.field = javaField(className, 'fd');
  }

  descriptor(vm: Vm, stream: Ref): number {
    const descriptor = descriptorOf(vm, this.field.get(vm, stream));
    if (descriptor === -1) throw ioException('Stream Closed');
    return descriptor;
  }

  /** Calls the Host with the stream's descriptor. */
  use<Result>(vm: Vm, stream: Ref, call: (descriptor: number) => Result): Result {
    const descriptor = this.descriptor(vm, stream);
    return orIoException(() => call(descriptor));
  }

  *open(thread: JavaThread, self: Ref, name: Ref, options: OpenOptions): Routine {
    const { vm } = thread;
    const { host } = vm;
    const file = thread.handle(this.field.get(vm, self));
    const path = vm.strings.read(name);
    let descriptor: number;
    try {
      descriptor = yield* openFile(thread, platformBytes(vm, name), options);
      if (typeOf(host.paths.status(descriptor)) === FileType.directory) {
        host.files.close(descriptor);
        throw new HostError(Errno.EISDIR);
      }
    } catch (error) {
      throw new JavaError('java/io/FileNotFoundException', `${path} (${failureOf(error).message})`);
    }
    descriptorField.set(vm, file.ref, descriptor);
    appendField.set(vm, file.ref, options.append ? 1 : 0);
  }

  readonly readByte = (thread: JavaThread, stream: Ref): number | Routine<number> => {
    const { vm } = thread;
    const descriptor = this.descriptor(vm, stream);
    const attempt = (): number | undefined => {
      const count = tryRead(vm, descriptor, oneByte);
      return count === 1 ? oneByte[0] : count;
    };
    return attempt() ?? retry(thread, descriptor, Readiness.read, attempt);
  };

  /** Becomes a routine only if it has to wait. */
  readonly readBytes = (
    thread: JavaThread,
    stream: Ref,
    array: Ref,
    offset: number,
    length: number,
  ): number | Routine<number> => {
    const { vm } = thread;
    const into = vm.objects.bytes(array, offset, length);
    if (length === 0) return 0;
    const descriptor = this.descriptor(vm, stream);
    const count = tryRead(vm, descriptor, into);
    if (count !== undefined) return count;
    // The array may move while the thread waits.
    const target = thread.handle(array);
    return retry(thread, descriptor, Readiness.read, () =>
      tryRead(vm, descriptor, vm.objects.bytes(target.ref, offset, length)),
    );
  };

  readonly writeByte = (thread: JavaThread, stream: Ref, byte: number): number | Routine<number> =>
    this.write(thread, stream, Uint8Array.of(byte));

  readonly writeBytes = (
    thread: JavaThread,
    stream: Ref,
    array: Ref,
    offset: number,
    length: number,
  ): number | Routine<number> =>
    this.write(thread, stream, thread.vm.objects.bytes(array, offset, length));

  readonly length = ({ vm }: JavaThread, stream: Ref): bigint =>
    this.use(vm, stream, (descriptor) => vm.host.paths.status(descriptor).size);

  readonly position = ({ vm }: JavaThread, stream: Ref): bigint =>
    this.use(vm, stream, (descriptor) => vm.host.files.seek(descriptor, 0n, 'current'));

  private write(thread: JavaThread, stream: Ref, bytes: Uint8Array): number | Routine<number> {
    if (bytes.length === 0) return 0;
    const { vm } = thread;
    const descriptor = this.descriptor(vm, stream);
    let rest = bytes;
    const tryWrite = (): number | undefined => {
      while (rest.length > 0) {
        const count = vm.host.files.write(descriptor, rest);
        if (count === undefined) return undefined;
        rest = rest.subarray(count);
      }
      return bytes.length;
    };
    if (orIoException(tryWrite) !== undefined) return bytes.length;
    // The array may move while the thread waits.
    rest = rest.slice();
    return retry(thread, descriptor, Readiness.write, tryWrite);
  }
}

/** The count of bytes, -1 at the end, or undefined if it would have to wait. */
function tryRead(vm: Vm, descriptor: number, into: Uint8Array): number | undefined {
  const count = orIoException(() => vm.host.files.read(descriptor, into));
  return count === 0 ? -1 : count;
}

/** A stream's call ends only with a result, whoever interrupts the thread or closes the stream. */
function retry(
  thread: JavaThread,
  descriptor: number,
  readiness: Readiness,
  attempt: () => number | undefined,
): Routine<number> {
  const channels = thread.vm.attachment(Channels);
  function* repeat(): Routine<number> {
    for (;;) {
      yield* channels.await(thread, [descriptor], readiness);
      const result = attempt();
      if (result !== undefined) return result;
    }
  }
  return withIoException(channels.keepOpen(descriptor, repeat()));
}
