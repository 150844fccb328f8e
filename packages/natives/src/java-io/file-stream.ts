import type { Ref } from '@zerospot/arena';
import {
  type Handle,
  JavaError,
  type JavaField,
  javaField,
  type JavaThread,
  type OpenOptions,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { platformBytes } from '../system/environment.js';
import { describeErrno, Errno, errnoOf, ioException, orIoException } from '../system/errors.js';
import { noteFileChange } from '../system/file-mapping.js';
import { FileType, openFile, typeOf } from '../system/files.js';
import { appendField, descriptorField, descriptorOf } from './file-descriptor.js';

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
    const notFound = (errno: number): JavaError =>
      new JavaError('java/io/FileNotFoundException', `${path} (${describeErrno(errno)})`);
    let descriptor: number;
    try {
      descriptor = yield* openFile(thread, platformBytes(vm, name), options);
    } catch (error) {
      throw notFound(errnoOf(error));
    }
    if (typeOf(orIoException(() => host.status(descriptor))) === FileType.directory) {
      host.close(descriptor);
      throw notFound(Errno.isDirectory);
    }
    descriptorField.set(vm, file.ref, descriptor);
    appendField.set(vm, file.ref, options.append ? 1 : 0);
  }

  readonly readByte = (thread: JavaThread, stream: Ref): number | Routine<number> =>
    this.read(thread, stream, 0, 1, (bytes) => bytes[0]);

  readonly readBytes = (
    thread: JavaThread,
    stream: Ref,
    array: Ref,
    offset: number,
    length: number,
  ): number | Routine<number> => {
    const { objects } = thread.vm;
    if (objects.bytes(array, offset, length).length === 0) return 0;
    return this.read(thread, stream, array, length, (bytes, target) => {
      objects.bytes(target, offset, length).set(bytes);
      return bytes.length;
    });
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
    BigInt(this.use(vm, stream, (descriptor) => vm.host.status(descriptor).size));

  readonly position = ({ vm }: JavaThread, stream: Ref): bigint =>
    BigInt(this.use(vm, stream, (descriptor) => vm.host.position(descriptor)));

  /** Becomes a routine only if it has to wait. `deliver` is given the array where it then lies. */
  private read(
    thread: JavaThread,
    stream: Ref,
    array: Ref,
    length: number,
    deliver: (bytes: Uint8Array, array: Ref) => number,
  ): number | Routine<number> {
    const { vm } = thread;
    const tryRead = (source: Ref, target: Ref): number | undefined => {
      const bytes = this.use(vm, source, (descriptor) => vm.host.read(descriptor, length));
      return bytes && (bytes.length === 0 ? -1 : deliver(bytes, target));
    };
    const result = tryRead(stream, array);
    if (result !== undefined) return result;
    const target = thread.handle(array);
    return this.retry(thread, thread.handle(stream), (source) => tryRead(source, target.ref));
  }

  private write(thread: JavaThread, stream: Ref, bytes: Uint8Array): number | Routine<number> {
    const { vm } = thread;
    let rest = bytes;
    const tryWrite = (sink: Ref): number | undefined => {
      noteFileChange(vm);
      while (rest.length > 0) {
        const count = this.use(vm, sink, (descriptor) => vm.host.write(descriptor, rest));
        if (count === undefined) return undefined;
        rest = rest.subarray(count);
      }
      return bytes.length;
    };
    if (tryWrite(stream) !== undefined) return bytes.length;
    // The array may move while the thread waits.
    rest = rest.slice();
    return this.retry(thread, thread.handle(stream), tryWrite);
  }

  private *retry(
    thread: JavaThread,
    stream: Handle,
    attempt: (stream: Ref) => number | undefined,
  ): Routine<number> {
    for (;;) {
      yield* thread.awaitHost(this.descriptor(thread.vm, stream.ref));
      const result = attempt(stream.ref);
      if (result !== undefined) return result;
    }
  }
}
