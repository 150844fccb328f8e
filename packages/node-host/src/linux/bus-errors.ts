import { koffi, mmap, pointerAt, systemCall } from './libc.js';
import { Action, sigaction } from './signals.js';

const mremap = systemCall('intptr_t mremap(intptr_t, size_t, size_t, int, intptr_t)');
const getPageSize = systemCall('int getpagesize()');

const SIGBUS = 7;
const SA_SIGINFO = 4n;
/** In `siginfo_t`. */
const FAULT_ADDRESS = 16;
const READ_WRITE = 3;
const PRIVATE_ANONYMOUS = 0x22;
const MAP_FIXED = 0x10;
/** MREMAP_MAYMOVE and MREMAP_FIXED. */
const MOVE = 3;

/**
 * Touching a page past the end of a mapped file raises SIGBUS. The handler moves that page aside
 * and puts a blank one in its place, so that the access can finish and then be reported. It is
 * JavaScript, which is safe only because every access is made inside a call through koffi.
 */
class BusErrors {
  /** Whether a mapping is being accessed. Any other SIGBUS is not ours. */
  private isArmed = false;
  private readonly movedPages: { readonly home: number; readonly aside: number }[] = [];
  private readonly earlier = new BigUint64Array(Action.words);
  private handler: bigint | undefined;
  private users = 0;

  /** The handler is in place while any mapping is. */
  retain(): void {
    if (this.users++ > 0) return;
    const { register, pointer, proto } = koffi();
    this.handler ??= register(
      (_: number, information: number) => this.handle(information),
      pointer(proto('void', ['int', 'intptr_t', 'intptr_t'])),
    );
    const action = new BigUint64Array(Action.words);
    action[Action.handler] = this.handler;
    action[Action.flags] = SA_SIGINFO;
    sigaction(SIGBUS, action, this.earlier);
  }

  release(): void {
    if (--this.users > 0) return;
    const current = new BigUint64Array(Action.words);
    sigaction(SIGBUS, null, current);
    if (current[Action.handler] === this.handler) sigaction(SIGBUS, this.earlier, null);
  }

  arm(): void {
    this.isArmed = true;
  }

  /** Tells whether the access since `arm` has faulted, and puts the file's pages back. */
  disarm(): boolean {
    this.isArmed = false;
    if (this.movedPages.length === 0) return false;
    const size = getPageSize();
    for (const { home, aside } of this.movedPages.splice(0)) mremap(aside, size, size, MOVE, home);
    return true;
  }

  private handle(information: number): void {
    // The instruction faults again, for whoever handled the signal before.
    if (!this.isArmed) return void sigaction(SIGBUS, this.earlier, null);
    const size = getPageSize();
    const address = Number(pointerAt(information + FAULT_ADDRESS));
    const home = address - (address % size);
    const aside = mremap(home, size, size, MOVE, mmap(0, size, 0, PRIVATE_ANONYMOUS, -1, 0));
    mmap(home, size, READ_WRITE, PRIVATE_ANONYMOUS | MAP_FIXED, -1, 0);
    this.movedPages.push({ home, aside });
  }
}

/** A signal has one handler in the process, so all VMs share this. */
export const busErrors: BusErrors = new BusErrors();
