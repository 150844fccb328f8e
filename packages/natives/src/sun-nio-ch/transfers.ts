import type { Ref } from '@zerospot/arena';
import {
  Errno,
  HostError,
  JavaError,
  type JavaThread,
  type NativeFunction,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { Channels, IoStatus } from '../system/channel-io.js';
import { PAGE_BYTES } from '../system/file-mapping.js';

const FILE = 'Ljava/io/FileDescriptor;';
const IOVEC_BYTES = 16;
/** More than a datagram, which must go out in one call, and little to lose if a socket is full. */
const GATHERED_BYTES = 1 << 18;

/** Some native memory. */
interface Span {
  readonly address: number;
  readonly length: number;
}

/** An array of `struct iovec`. */
function spansAt(vm: Vm, address: bigint, count: number): Span[] {
  const words = new BigInt64Array(
    vm.nativeMemory.read(Number(address), count * IOVEC_BYTES).slice().buffer,
  );
  return Array.from({ length: count }, (_, index) => ({
    address: Number(words[2 * index]),
    length: Number(words[2 * index + 1]),
  }));
}

function totalLength(spans: readonly Span[]): number {
  return spans.reduce((total, { length }) => total + length, 0);
}

/** As `read(2)`, `pread(2)` or `readv(2)`, with the results of `IOStatus`. Its failure is a HostError. */
function* readSpans(
  thread: JavaThread,
  file: Ref,
  spans: readonly Span[],
  position?: bigint,
): Routine<number> {
  const { vm } = thread;
  const { nativeMemory } = vm;
  const channels = vm.attachment(Channels);
  const descriptor = descriptorOf(vm, file);
  const length = totalLength(spans);
  if (spans.length === 1)
    return (
      (yield* channels.read(thread, descriptor, spans[0].address, length, position)) ||
      IoStatus.endOfFile
    );
  const block = allocateAligned(vm, length);
  try {
    const count = yield* channels.read(thread, descriptor, block.address, length);
    let done = 0;
    for (const span of spans) {
      const share = Math.max(0, Math.min(span.length, count - done));
      nativeMemory.copy(block.address + done, span.address, share);
      done += share;
    }
    return count || IoStatus.endOfFile;
  } finally {
    nativeMemory.free(block.allocation);
  }
}

/** Copies the bytes of the spans from an offset on, until the block is full. */
function gather({ nativeMemory }: Vm, spans: readonly Span[], offset: number, block: Span): void {
  let start = -offset;
  try {
    for (const { address, length } of spans) {
      const [from, to] = [Math.max(start, 0), Math.min(start + length, block.length)];
      if (from < to) nativeMemory.copy(address + from - start, block.address + from, to - from);
      start += length;
    }
  } catch (error) {
    // What the kernel says of a mapped file that has shrunk.
    throw error instanceof JavaError ? new HostError(Errno.EFAULT) : error;
  }
}

/** The same for writing. Several spans, or a mapped file, go out by way of a copy. */
function* writeSpans(
  thread: JavaThread,
  file: Ref,
  spans: readonly Span[],
  position?: bigint,
): Routine<number> {
  const { vm } = thread;
  const { nativeMemory } = vm;
  const channels = vm.attachment(Channels);
  const descriptor = descriptorOf(vm, file);
  const length = totalLength(spans);
  const view = spans.length === 1 && nativeMemory.view(spans[0].address, length);
  if (view) return yield* channels.write(thread, descriptor, view, position);
  const { allocation, address } = allocateAligned(vm, Math.min(length, GATHERED_BYTES));
  let done = 0;
  try {
    for (;;) {
      const size = Math.min(length - done, GATHERED_BYTES);
      gather(vm, spans, done, { address, length: size });
      const at = position === undefined ? undefined : position + BigInt(done);
      const count = yield* channels.write(thread, descriptor, nativeMemory.read(address, size), at);
      if (count < 0) return done || count;
      done += count;
      if (count < size || done === length) return done;
    }
  } catch (error) {
    // The next call will meet the error.
    if (done > 0 && error instanceof HostError) return done;
    throw error;
  } finally {
    nativeMemory.free(allocation);
  }
}

/** Direct I/O takes only memory that begins at a page. */
function allocateAligned(
  { nativeMemory }: Vm,
  length: number,
): { allocation: number; address: number } {
  const allocation = nativeMemory.allocate(length + PAGE_BYTES);
  if (allocation === 0) throw new HostError(Errno.ENOMEM);
  return { allocation, address: Math.ceil(allocation / PAGE_BYTES) * PAGE_BYTES };
}

/** Throws the Host's failure in a routine as a Java exception. */
type Translation = (routine: Routine<number>) => Routine<number>;

/** The natives that read and write, which the dispatchers of files and sockets share but for their exceptions. */
export function transferNatives(
  translateRead: Translation,
  translateWrite: Translation = translateRead,
): Record<string, NativeFunction> {
  const methods: Record<string, NativeFunction> = {};
  for (const [verb, transfer, translate] of [
    ['read', readSpans, translateRead],
    ['write', writeSpans, translateWrite],
  ] as const) {
    methods[`${verb}0(${FILE}JI)I`] = methods[`p${verb}0(${FILE}JIJ)I`] = (
      thread,
      file: Ref,
      address: bigint,
      length: number,
      position?: bigint,
    ) => translate(transfer(thread, file, [{ address: Number(address), length }], position));
    methods[`${verb}v0(${FILE}JI)J`] = function* (
      thread,
      file: Ref,
      address: bigint,
      count: number,
    ) {
      return BigInt(yield* translate(transfer(thread, file, spansAt(thread.vm, address, count))));
    };
  }
  return methods;
}
