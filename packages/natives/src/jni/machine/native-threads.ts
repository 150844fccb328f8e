import type { Machine } from '@zerospot/runtime';
import { Mailbox, Syscall, Turn, VmBlock } from './layouts.js';
import { words } from './libc.js';
import { ProcessMemory } from './process-memory.js';
import { StubRoutines } from './stub-routines.js';

const O_CLOEXEC = 0o2000000;
const O_NONBLOCK = 0o4000;
const POLLIN = 1;
const AT_HWCAP2 = 26;
const HWCAP2_FSGSBASE = 2;
const SS_DISABLE = 2;
/** Of a `pthread_attr_t`. */
const ATTRIBUTE_BYTES = 56;

/** What a waiter needs of the thread that it waits for. */
interface Awaited {
  readonly turn: Turn;
}

/** The OS threads on which one VM's C code runs, and the doorbell by which they reach the VM thread. */
export class NativeThreads {
  readonly stubs: StubRoutines;
  readonly memory: ProcessMemory;
  /** The VmBlock, which C knows as its `JavaVM *`. */
  readonly address: number;
  /** Borrowing needs the instructions that set the thread pointer, and a report of system calls. */
  readonly canBorrow: boolean;
  /** What to call when each has stopped. */
  readonly waiters: Map<Awaited, () => void> = new Map();

  private readonly block: DataView;
  private readonly doorbell: number;
  private readonly pollEntry: Uint8Array;
  private readonly rings = words(0);

  /** @param onArrival Gets the Mailbox of a thread of C's own, at its first request. */
  constructor(
    readonly machine: Machine,
    newestVersion: number,
    private readonly onArrival: (mailbox: number) => void,
  ) {
    const stubs = (this.stubs = StubRoutines.of(machine));
    const { libc } = stubs;
    this.memory = new ProcessMemory(stubs);
    this.address = libc.word('calloc', 1, VmBlock.size);
    this.doorbell = libc.descriptor('eventfd', 0, O_CLOEXEC | O_NONBLOCK);
    this.pollEntry = words(this.doorbell + POLLIN * 2 ** 32);
    const path = new TextEncoder().encode('/proc/thread-self/syscall\0');
    const reportFile = libc.int('open', path, O_CLOEXEC);
    this.canBorrow = reportFile >= 0 && (libc.int('getauxval', AT_HWCAP2) & HWCAP2_FSGSBASE) !== 0;

    const block = (this.block = new DataView(machine.view(this.address, VmBlock.size)));
    const setPointer = (at: VmBlock, to: number): void => block.setBigInt64(at, BigInt(to), true);
    setPointer(VmBlock.functions, stubs.vmFunctions);
    setPointer(VmBlock.environmentFunctions, stubs.environmentFunctions);
    setPointer(VmBlock.threadPointer, libc.word('pthread_self'));
    block.setInt32(VmBlock.processId, libc.int('getpid'), true);
    block.setInt32(VmBlock.threadId, libc.int('syscall', Syscall.gettid, 0, 0, 0), true);
    block.setInt32(VmBlock.reportFile, reportFile, true);
    block.setInt32(VmBlock.doorbell, this.doorbell, true);
    block.setInt32(VmBlock.newestVersion, newestVersion, true);
    this.provideAlternateStack();
    this.listen();
  }

  /** Holds the VM thread until any thread stops, or for this long. */
  pause(nanos: number): void {
    if (this.stubs.libc.int('ppoll', this.pollEntry, 1, words(0, nanos), 0) > 0) this.answer();
  }

  /** The lowest address of a thread's stack. On x86-64 a `pthread_t` is the thread pointer. */
  stackLimitOf(thread: number): number {
    const { libc } = this.stubs;
    const [attributes, limit] = [new Uint8Array(new ArrayBuffer(ATTRIBUTE_BYTES)), words(0)];
    if (libc.int('pthread_getattr_np', thread, attributes) !== 0) return 0;
    libc.int('pthread_attr_getstack', attributes, limit, words(0));
    libc.int('pthread_attr_destroy', attributes);
    return Number(new BigInt64Array(limit.buffer)[0]);
  }

  /** C that asks for anything from now on waits for ever, as it does once HotSpot has ended. */
  dispose(): void {
    for (const field of [VmBlock.doorbell, VmBlock.reportFile]) {
      const descriptor = this.block.getInt32(field, true);
      this.block.setInt32(field, -1, true);
      this.stubs.libc.int('close', descriptor);
    }
  }

  private listen(): void {
    this.machine.whenReadable(this.doorbell, () => {
      this.answer();
      this.listen();
    });
  }

  private answer(): void {
    this.stubs.libc.word('read', this.doorbell, this.rings, 8);
    for (const [thread, wake] of this.waiters) if (thread.turn !== Turn.running) wake();
    if (this.block.getBigInt64(VmBlock.arrivals, true) === 0n) return;
    const arrivals = new BigInt64Array(this.block.buffer, VmBlock.arrivals, 1);
    for (let mailbox = Number(Atomics.exchange(arrivals, 0, 0n)); mailbox !== 0;) {
      const next = this.memory.pointerAt(mailbox + Mailbox.next);
      this.onArrival(mailbox);
      mailbox = next;
    }
  }

  /** For the crash handler, should borrowed C use up its stack. Nothing tells when it could be freed. */
  private provideAlternateStack(): void {
    const { libc } = this.stubs;
    // A `stack_t` has the address, the flags and the size.
    const present = words(0, 0, 0);
    libc.int('sigaltstack', null, present);
    if (present[8] & SS_DISABLE)
      libc.int('sigaltstack', words(libc.malloc(Mailbox.stackBytes), 0, Mailbox.stackBytes), null);
  }
}
