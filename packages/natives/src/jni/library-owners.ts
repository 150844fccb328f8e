/**
 * A JNI library keeps references and IDs in its variables, which mean nothing to another VM. So it
 * serves one VM at a time, and passes to the next only with its variables as new.
 */
import type { ByteString, JavaThread, Routine, Vm } from '@zerospot/runtime';
import { DynamicLinker } from './dynamic-linker.js';
import { JavaVm } from './java-vm.js';
import { type SavedVariables, saveVariables } from './machine/library-variables.js';

interface Claim {
  readonly user: JavaVm['user'];
  readonly handle: number;
  /** Only of the JDK's libraries, which hold on to one another for good, and may be reset in place. */
  readonly variables?: SavedVariables;
}

/** By path, in the order of loading. A Worker has its own, and learns of the others' from the linker. */
const claims = new Map<ByteString, Claim>();

const IN_USE = 'another VM of this process has loaded it';

/** The name under which the linker knows the scope of a claimed library. */
const markOf = (path: ByteString): ByteString => `zerospot:${path}`;

export class LibraryOwners {
  private readonly jvm: JavaVm;
  private readonly linker: DynamicLinker;
  /** The mark of one that this VM has released may outlast that, if the linker keeps the library. */
  private readonly released = new Set<ByteString>();

  constructor(vm: Vm) {
    this.jvm = vm.attachment(JavaVm);
    this.linker = vm.attachment(DynamicLinker);
  }

  /** Opens a library as this VM's own, and gives its handle or else the reason. */
  *claim(thread: JavaThread, path: ByteString, isOfJdk: boolean): Routine<number | ByteString> {
    const { linker, jvm } = this;
    const { user, memory } = jvm;
    const earlier = claims.get(path);
    if (earlier?.user === user) return earlier.handle;
    if (earlier?.user.hasLeft && earlier.variables) {
      for (const { address, bytes } of earlier.variables) memory.write(address, bytes);
      claims.set(path, { ...earlier, user });
      return earlier.handle;
    }
    if (earlier?.user.hasLeft) yield* this.unloadAllOf(thread, earlier.user);

    const mark = markOf(path);
    const wasOwn = !earlier && this.released.has(path);
    if (!wasOwn && (yield* linker.startOf(thread, mark)) !== 0) return IN_USE;
    const handle = yield* linker.open(thread, path, mark);
    if (typeof handle === 'string') return handle;
    const start = isOfJdk ? yield* linker.startOf(thread, path) : 0;
    claims.set(path, { user, handle, variables: start ? saveVariables(memory, start) : undefined });
    return handle;
  }

  *release(thread: JavaThread, path: ByteString): Routine {
    const { user, handle } = claims.get(path)!;
    claims.delete(path);
    if (user === this.jvm.user) this.released.add(path);
    yield* this.linker.close(thread, handle);
  }

  /** It is not done as a VM ends, since a library may have threads that outlive that. */
  private *unloadAllOf(thread: JavaThread, user: Claim['user']): Routine {
    const { linker } = this;
    const own = [...claims].filter(([, claim]) => claim.user === user && !claim.variables);
    const paths = own.map(([path]) => path).reverse();
    for (const path of paths)
      if (claims.get(path)?.user === user) yield* this.release(thread, path);
    // The linker keeps some libraries, such as many of C++. Those are marked again, for good.
    for (const path of paths)
      if ((yield* linker.startOf(thread, path)) !== 0)
        yield* linker.open(thread, path, markOf(path));
  }
}
