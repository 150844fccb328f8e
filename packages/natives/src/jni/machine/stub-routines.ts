import type { CFunction, CType, Machine } from '@zerospot/runtime';
import { Address, type Label, type Register } from '@zerospot/x86-assembler';
import { CRASH_SIGNALS, generateCrashHandler, generateGuardedAccesses } from './fault-stubs.js';
import { Libc, words } from './libc.js';
import { RequestStubs } from './request-stubs.js';
import { StubAssembler } from './stub-assembler.js';
import {
  generateBorrow,
  generateRecallHandler,
  generateSuspend,
  RECALL_SIGNAL,
} from './switching-stubs.js';

/** libc's `struct sigaction`, by byte offset. */
const enum Action {
  handler = 0,
  mask = 8,
  flags = 136,
  size = 152,
}
const SA_SIGINFO = 4;
const SA_ONSTACK = 0x0800_0000;
const SA_RESTART = 0x1000_0000;

/** The code between the runtime and C. Like signal handlers and libraries, it belongs to the process. */
export class StubRoutines {
  private static generated: StubRoutines | undefined;

  readonly libc: Libc;
  /** It takes its Mailbox from the two halves of `borrowed`. */
  readonly borrow: CFunction;
  readonly borrowed: Int32Array = new Int32Array(new ArrayBuffer(8));
  readonly newMailbox: CFunction;
  /** See GuardedAccesses. `read` and `write` are `copy` with a view on one side. */
  readonly copy: CFunction;
  readonly read: CFunction;
  readonly write: CFunction;
  readonly length: CFunction;
  readonly exchange: CFunction;
  /** Addresses: see RequestStubs. */
  readonly enter: number;
  readonly threadStart: number;
  readonly environmentFunctions: number;
  readonly vmFunctions: number;

  private constructor(machine: Machine) {
    const libc = (this.libc = new Libc(machine));
    const key = libc.malloc(4);
    const masm = new StubAssembler(libc);
    const loadKey = (to: Register): void => {
      masm.loadAddress(to, key);
      masm.movl(to, new Address(to));
    };
    const earlier = new Map([...CRASH_SIGNALS.keys()].map((each) => [each, this.handlerOf(each)]));

    const borrow = generateBorrow(masm, machine.addressOf(this.borrowed));
    const suspend = generateSuspend(masm);
    const recallHandler = generateRecallHandler(masm, suspend);
    const guarded = generateGuardedAccesses(masm);
    const crashHandler = generateCrashHandler(masm, loadKey, suspend, guarded, earlier);
    const requests = new RequestStubs(masm, loadKey, suspend);
    masm.emitSlowPaths();

    const start = libc.install(masm.code());
    const addressOf = ({ position }: Label): number => start + position;
    const callable = (label: Label, result: CType, ...parameters: CType[]): CFunction =>
      machine.functionAt(addressOf(label), result, parameters);
    const [word, view] = ['intptr_t', 'void *'] as const;
    this.borrow = callable(borrow, 'void');
    this.newMailbox = callable(requests.newMailbox, word, word);
    this.copy = callable(guarded.copy, 'int', word, word, word);
    this.read = callable(guarded.copy, 'int', view, word, word);
    this.write = callable(guarded.copy, 'int', word, view, word);
    this.length = callable(guarded.length, word, word);
    this.exchange = callable(guarded.exchange, 'int', word, view, word);
    this.enter = addressOf(requests.enter);
    this.threadStart = addressOf(requests.threadStart);
    this.vmFunctions = libc.duplicate(words(...requests.vmFunctions.map(addressOf)));
    this.environmentFunctions = libc.duplicate(
      words(...requests.environmentFunctions.map(addressOf)),
    );

    libc.int('pthread_key_create', key, addressOf(requests.threadExit));
    this.handle(RECALL_SIGNAL, addressOf(recallHandler), SA_RESTART, 0);
    for (const signal of CRASH_SIGNALS.keys())
      this.handle(signal, addressOf(crashHandler), SA_ONSTACK, RECALL_SIGNAL);
  }

  static of(machine: Machine): StubRoutines {
    return (StubRoutines.generated ??= new StubRoutines(machine));
  }

  private handlerOf(signal: number): number {
    const action = new Uint8Array(Action.size);
    this.libc.int('sigaction', signal, null, action);
    return Number(new DataView(action.buffer).getBigUint64(Action.handler, true));
  }

  /** @param blocked A signal that must wait while the handler runs, or 0. */
  private handle(signal: number, handler: number, flags: number, blocked: number): void {
    const action = new DataView(new ArrayBuffer(Action.size));
    action.setBigUint64(Action.handler, BigInt(handler), true);
    if (blocked) action.setBigUint64(Action.mask, 1n << BigInt(blocked - 1), true);
    action.setInt32(Action.flags, flags | SA_SIGINFO, true);
    this.libc.int('sigaction', signal, new Uint8Array(action.buffer), null);
  }
}
