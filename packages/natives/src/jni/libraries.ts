import {
  type ByteString,
  JavaError,
  javaLang,
  type JavaThread,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { Environment } from '../system/environment.js';
import { orUndefined } from '../system/errors.js';
import { DynamicLinker } from './dynamic-linker.js';
import { JavaVm, whyNoC } from './java-vm.js';
import { LibraryOwners } from './library-owners.js';

const JNI_VERSION_1_1 = 0x1_0001;

/** A library of JNI functions that is ready for use. */
export interface JniLibrary {
  readonly handle: number;
  readonly version: number;
}

/** Loads and unloads one VM's libraries. It can be made where no C runs. */
export class Libraries {
  /** Why libawt could not be loaded, if it could not. */
  awtFailure: string | undefined = undefined;
  private hasJdkSupport = false;
  private hasWarned = false;

  constructor(private readonly vm: Vm) {}

  private get linker(): DynamicLinker {
    return this.vm.attachment(DynamicLinker);
  }

  private get owners(): LibraryOwners {
    return this.vm.attachment(LibraryOwners);
  }

  /** The path of one of the JDK's own libraries, such as `awt`. */
  jdkLibrary(name: string, folder: string = ''): ByteString {
    const { host, options } = this.vm;
    const path = this.vm.attachment(Environment).encode(`${options.javaHome}/lib/${folder}`);
    return `${orUndefined(() => host.paths.realPath(path)) ?? path}/lib${name}.so`;
  }

  /**
   * Why something cannot be had, if no C can run. A program may well swallow the exception, so a
   * reason that lies in the user's options is printed too.
   */
  refusalOf(what: string): string | undefined {
    const reason = whyNoC(this.vm);
    if (reason && this.vm.host.machine && !this.hasWarned) {
      this.vm.host.log(`Warning: the program has asked for ${what}, but ${reason}\n`);
      this.hasWarned = true;
    }
    return reason && `${what}: ${reason}`;
  }

  /** Opens a library for the foreign function API, and gives its handle, or 0. */
  *openRaw(thread: JavaThread, name: ByteString): Routine<number> {
    this.requireC(name);
    const handle = yield* this.withJdkIfNeeded(thread, () => this.linker.open(thread, name));
    return typeof handle === 'number' ? handle : 0;
  }

  /** Opens a library, and calls its `JNI_OnLoad`. */
  *load(thread: JavaThread, path: ByteString): Routine<JniLibrary> {
    this.requireC(path);
    const jvm = this.vm.attachment(JavaVm);
    const isOfJdk = path.startsWith(this.jdkLibrary('').slice(0, -'.so'.length));
    if (isOfJdk) yield* this.supportJdk(thread);
    const handle = yield* this.claim(thread, path, isOfJdk);
    try {
      const onLoad = yield* this.linker.find(thread, handle, 'JNI_OnLoad');
      const version = onLoad ? (yield* jvm.call(thread, onLoad, [jvm.threads.address, 0])) | 0 : 0;
      if (!onLoad || jvm.versions.includes(version))
        return { handle, version: version || JNI_VERSION_1_1 };
      const hex = (version >>> 0).toString(16).toUpperCase().padStart(8, '0');
      const message = `unsupported JNI version 0x${hex} required by ${this.decode(path)}`;
      throw javaLang('UnsatisfiedLinkError', message);
    } catch (error) {
      if (error instanceof Error) throw error;
      if (!isOfJdk) yield* this.owners.release(thread, path);
      throw error;
    }
  }

  /** Loads libawt if it can. If not, the classes that ask for it go on without. */
  *loadAwt(thread: JavaThread): Routine<JniLibrary | undefined> {
    this.awtFailure = whyNoC(this.vm);
    try {
      return this.awtFailure ? undefined : yield* this.load(thread, this.jdkLibrary('awt'));
    } catch (error) {
      if (!(error instanceof JavaError)) throw error;
      this.awtFailure = error.message;
      return undefined;
    }
  }

  /** Calls a library's `JNI_OnUnload`, and closes it. */
  *unload(thread: JavaThread, path: ByteString, handle: number): Routine {
    const jvm = this.vm.attachment(JavaVm);
    const onUnload = yield* this.linker.find(thread, handle, 'JNI_OnUnload');
    if (onUnload) yield* jvm.call(thread, onUnload, [jvm.threads.address, 0]);
    yield* this.owners.release(thread, path);
  }

  private *claim(thread: JavaThread, path: ByteString, isOfJdk: boolean): Routine<number> {
    const attempt = (): Routine<number | ByteString> => this.owners.claim(thread, path, isOfJdk);
    const handle = yield* isOfJdk ? attempt() : this.withJdkIfNeeded(thread, attempt);
    if (typeof handle === 'number') return handle;
    throw javaLang('UnsatisfiedLinkError', this.decode(`${path}: ${handle}`));
  }

  /** Any library may be linked to libjvm or libjava, which `java` always has loaded. */
  private *withJdkIfNeeded(
    thread: JavaThread,
    open: () => Routine<number | ByteString>,
  ): Routine<number | ByteString> {
    const handle = yield* open();
    if (!/^lib(jvm|java)\.so:/.test(String(handle))) return handle;
    yield* this.supportJdk(thread);
    return yield* open();
  }

  /**
   * The JDK's libraries take their helpers for strings and exceptions from libjava, which is linked
   * to HotSpot. So that is mapped too, though it is never started.
   */
  private *supportJdk(thread: JavaThread): Routine {
    if (this.hasJdkSupport) return;
    const { linker, vm } = this;
    const jvm = vm.attachment(JavaVm);
    for (const folder of ['server', 'client', 'zero'])
      if (typeof (yield* linker.open(thread, this.jdkLibrary('jvm', folder))) === 'number') break;
    const handle = yield* this.claim(thread, this.jdkLibrary('java'), true);
    const initialize = yield* linker.find(thread, handle, 'InitializeEncoding');
    const { address } = jvm.environmentOf(thread).native;
    const { encoding } = vm.attachment(Environment).locales.format;
    yield* linker.withText(encoding, (name) => jvm.call(thread, initialize, [address, name]));
    this.hasJdkSupport = true;
  }

  private requireC(library: ByteString): void {
    const refusal = this.refusalOf(this.decode(library));
    if (refusal) throw javaLang('UnsatisfiedLinkError', refusal);
  }

  private decode(bytes: ByteString): string {
    return this.vm.attachment(Environment).decode(bytes);
  }
}
