import { FatalError, type JavaThread } from '@zerospot/runtime';
import { CRASH_SIGNALS } from './machine/fault-stubs.js';
import { Mailbox } from './machine/layouts.js';
import { words } from './machine/libc.js';
import type { NativeThread } from './machine/native-thread.js';
import type { NativeThreads } from './machine/native-threads.js';

const STANDARD_ERROR = 2;
/** What a shell sees when HotSpot aborts. */
const ABORTED = 134;

const hex = (value: number): string => `0x${BigInt.asUintN(64, BigInt(value)).toString(16)}`;

/** C code has failed, and the VM cannot go on. C may have stopped anywhere, even holding libc's locks. */
export class NativeCrash extends Error {
  override readonly name = 'NativeCrash';
  /** The VM's own frames would tell nothing. */
  override stack = '';
}

/** C has given JNI something with which HotSpot would crash, or damage its heap. */
export function misuse(what: string): NativeCrash {
  return new NativeCrash(`C code has passed ${what}`);
}

/** The library and the function in which an address lies. */
function placeOf({ stubs, memory }: NativeThreads, pc: number): string {
  // A `Dl_info` has the name and the start of the file, and those of the nearest symbol.
  const info = words(0, 0, 0, 0);
  if (stubs.libc.int('dladdr', pc, info) === 0) return '';
  const [file, fileStart, name, start] = Array.from(new BigInt64Array(info.buffer), Number);
  const text = (address: number): string => new TextDecoder().decode(memory.stringAt(address));
  const symbol = name === 0 ? '' : ` ${text(name)}+${hex(pc - start)}`;
  return ` at [${text(file)}+${hex(pc - fileStart)}]${symbol}`;
}

function describe(native: NativeThread, where: string): NativeCrash {
  const signal = CRASH_SIGNALS.get(native.int(Mailbox.signal));
  const isAccess = signal === 'SIGSEGV' || signal === 'SIGBUS';
  const address = isAccess ? `, address=${hex(native.pointer(Mailbox.faultAddress))}` : '';
  const pc = hex(native.pointer(Mailbox.faultPc));
  return new NativeCrash(`${signal} in ${where} (pc=${pc}${address})`);
}

export function crashOf(threads: NativeThreads, native: NativeThread, where: string): NativeCrash {
  return describe(native, where + placeOf(threads, native.pointer(Mailbox.faultPc)));
}

/** Reports a crash and ends the process. The linker's lock is gone for good, and even `exit` needs it. */
export function crashInLinker(
  { stubs: { libc } }: NativeThreads,
  native: NativeThread,
  thread: JavaThread,
): void {
  const { message } = new FatalError(
    describe(native, 'a constructor or destructor of a library'),
    thread,
  );
  const report = new TextEncoder().encode(`${message.replace(/^/gm, '# ')}\n`);
  libc.word('write', STANDARD_ERROR, report, report.length);
  libc.int('_exit', ABORTED);
}
