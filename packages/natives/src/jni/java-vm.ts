import type { Ref } from '@zerospot/arena';
import { BasicType, Global } from '@zerospot/arena/constants';
import {
  type Field,
  javaLang,
  type JavaThread,
  type Method,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { jdkOf } from '../library/release.js';
import { attachThread } from '../library/threads.js';
import { functionTable } from './functions/table.js';
import { JniEnvironment } from './jni-environment.js';
import { CType, type JniFunction } from './jni-function.js';
import { Mailbox, Request, Status } from './machine/layouts.js';
import type { Libc } from './machine/libc.js';
import { NativeThread, Profile } from './machine/native-thread.js';
import { NativeThreads } from './machine/native-threads.js';
import type { ProcessMemory } from './machine/process-memory.js';
import { textAt } from './modified-utf8.js';
import { NativeCrash } from './native-crash.js';
import { GlobalReferences, MemberIds } from './references.js';
import { SignatureHandlerLibrary } from './signature-handlers.js';

/** The releases that have changed JNI. Each since 9 is a version. */
const RELEASES = [9, 10, 19, 20, 21, 24];
const EARLY_VERSIONS = [0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008];

/** `JavaVMAttachArgs`, by byte offset. */
const enum AttachArguments {
  name = 8,
  group = 16,
}

/** The arenas of VMs that have ended while C could still write to them. */
const keptForC: unknown[] = [];

/** Why this VM can run no C code, or undefined if it can. */
export function whyNoC({ host: { machine } }: Vm): string | undefined {
  if (typeof machine === 'object') return undefined;
  return `zerospot cannot run C code here: ${machine ?? 'that needs Linux on x86-64, and koffi'}`;
}

/** All that a VM keeps for C code. It is an attachment, made when C is first needed. */
export class JavaVm {
  readonly threads: NativeThreads;
  readonly libc: Libc;
  readonly memory: ProcessMemory;
  readonly handlers: SignatureHandlerLibrary;
  readonly globals: GlobalReferences;
  readonly methods: MemberIds<Method> = new MemberIds();
  readonly fields: MemberIds<Field> = new MemberIds();
  /** The versions of JNI that it implements, the newest last. */
  readonly versions: readonly number[];
  /** By the numbers of their stubs. */
  readonly upcalls: (JniFunction | undefined)[] = [];
  /** Stands for it in the process's list of libraries. It has left once it has ended with no thread in C. */
  readonly user: { hasLeft: boolean } = { hasLeft: false };
  private readonly functions = functionTable();
  private unloadings = 0;

  constructor(readonly vm: Vm) {
    const { machine } = vm.host;
    if (typeof machine !== 'object') throw javaLang('UnsatisfiedLinkError', whyNoC(vm));
    const releases = RELEASES.filter((release) => release <= jdkOf(vm).release);
    this.versions = [...EARLY_VERSIONS, ...releases.map((release) => release << 16)];
    this.threads = new NativeThreads(machine, this.versions.at(-1)!, (mailbox) =>
      this.attach(new NativeThread(this.threads, mailbox)),
    );
    this.libc = this.threads.stubs.libc;
    this.memory = this.threads.memory;
    this.handlers = new SignatureHandlerLibrary(vm, this.libc);
    this.globals = new GlobalReferences(vm);
    vm.nativeMemory.process = { start: 0, mapping: this.memory };
    machine.trustDescriptors();
    vm.jni = this;
  }

  environmentOf(thread: JavaThread): JniEnvironment {
    return (thread.jniEnvironment as JniEnvironment) ?? new JniEnvironment(this, thread);
  }

  newProfile(): Profile {
    return new Profile(this.vm.flags.borrowNativeThreads);
  }

  /** Calls a function whose arguments and result are all integers or pointers. */
  *call(
    thread: JavaThread,
    entry: number,
    values: readonly number[],
    pauseNanos?: number,
  ): Routine<number> {
    const env = this.environmentOf(thread);
    const { native } = env;
    env.beginCall();
    values.forEach((value, index) => native.setPointer(Mailbox.integers + 8 * index, value));
    native.setPointer(Mailbox.stackWords, 0);
    const { handlers } = this;
    native.prepareCall(handlers.slowSignatureHandler(), entry, handlers.rawResultHandler());
    const outcome = env.call(new Profile(false, pauseNanos), () => native.pointer(Mailbox.results));
    return typeof outcome === 'object' ? yield* outcome : outcome;
  }

  functionFor(request: Request): JniFunction {
    if (request < 0) return request === Request.detach ? DETACH_UNDER_JAVA : ATTACH_AGAIN;
    const found =
      request < Request.upcall ? this.functions[request] : this.upcalls[request - Request.upcall];
    if (found) return found;
    const what = request < Request.upcall ? 'a reserved entry of JNI' : 'a freed upcall stub';
    throw new NativeCrash(`C code has called ${what}`);
  }

  sweepWeakRoots(forward: (object: Ref) => Ref): void {
    this.globals.sweep(forward);
    const unloadings = this.vm.arena.i32[Global.unloadings];
    if (unloadings === this.unloadings) return;
    this.unloadings = unloadings;
    const alive = new Set(this.vm.metaspaces.collectible);
    const isGone = ({ holder: { metaspace } }: Method | Field): boolean =>
      metaspace.isCollectible && !alive.has(metaspace);
    this.methods.forget(isGone);
    this.fields.forget(isGone);
  }

  dispose(): void {
    this.threads.dispose();
    this.user.hasLeft = true;
    for (const thread of this.vm.threads.list.values()) {
      const env = thread.jniEnvironment as JniEnvironment | undefined;
      if (env?.dismissIfIdle() === false) this.user.hasLeft = false;
    }
    if (!this.user.hasLeft) keptForC.push(this.vm.arena, this.vm.nativeMemory);
  }

  /** Gives a thread of C's own a Java thread, which then finds its first request waiting. */
  private attach(native: NativeThread): void {
    const request: Request = native.int(Mailbox.request);
    if (request === Request.detach) return native.dismiss(Status.ok);
    if (request >= 0 && request < Request.upcall) {
      const { name } = this.functionFor(request);
      const crash = new NativeCrash(`C code has called ${name} on a thread that is not attached`);
      return this.vm.scheduler.fail(crash);
    }
    const given = request < 0 ? native.pointer(Mailbox.integers + 16) : 0;
    try {
      const [name, group] = [AttachArguments.name, AttachArguments.group].map(
        (field) => given && this.memory.pointerAt(given + field),
      );
      const thread = attachThread(
        this.vm,
        textAt(this.memory, name),
        request !== Request.attach,
        () => env.serveAttached(this.newProfile()),
        this.globals.has(group) ? () => this.globals.get(group) : 'main',
      );
      const env: JniEnvironment = new JniEnvironment(this, thread, native);
    } catch {
      // There is no room for a thread, or the arguments point nowhere.
      native.dismiss(Status.error);
    }
  }
}

/** AttachCurrentThread, once the thread has a Java thread. */
const ATTACH_AGAIN: JniFunction = {
  name: 'AttachCurrentThread',
  result: CType.status,
  parameters: [CType.pointer],
  body({ jvm, native }, place: number) {
    if (native.pointer(Mailbox.calledVm) !== jvm.threads.address) return Status.error;
    jvm.memory.store(place, native.address, 8);
    return Status.ok;
  },
};

/** A thread cannot detach while it has Java frames. */
const DETACH_UNDER_JAVA: JniFunction = {
  name: 'DetachCurrentThread',
  result: BasicType.int,
  parameters: [],
  body: () => Status.error,
};
