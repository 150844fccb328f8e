import { InitState } from '@zerospot/arena/constants';
import { type ClassInfo, verifyClass } from '@zerospot/verifier';
import { asLinkageError, needsVerification } from '../oops/class-definition.js';
import type { Klass } from '../oops/klass.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Routine, Suspension } from '../utilities/routine.js';
import { resolveClass } from './class-loading.js';
import { constrainOverrides } from './override-constraints.js';

/** The verifier's view of a Klass. */
class KlassInfo implements ClassInfo {
  readonly name: string;
  readonly isInterface: boolean;

  constructor(readonly klass: Klass) {
    this.name = klass.name;
    this.isInterface = klass.isInterface;
  }

  static of(klass: Klass): ClassInfo {
    return (klass.verifierView ??= new KlassInfo(klass));
  }

  get superclass(): ClassInfo | null {
    return this.klass.superclass ? KlassInfo.of(this.klass.superclass) : null;
  }

  memberFlags(name: string, descriptor: string): number | undefined {
    const { klass } = this;
    const isMethod = descriptor[0] === '(';
    return (isMethod ? klass.findMethod(name, descriptor) : klass.findField(name, descriptor))
      ?.accessFlags;
  }
}

/**
 * Links a class and its supertypes (JVMS §5.4), which here is to verify and constrain them: methods
 * are rewritten when first entered, and vtable entries are selected when first used.
 */
export function* linkClass(thread: JavaThread, klass: Klass): Routine {
  if (klass.state !== InitState.loaded) return;
  const { vm } = thread;
  if (klass.superclass?.state === InitState.loaded) yield* linkClass(thread, klass.superclass);
  for (const each of klass.interfaces) {
    if (each.state === InitState.loaded) yield* linkClass(thread, each);
  }
  if (needsVerification(vm, klass.loader)) {
    try {
      yield* verifyClass<Suspension>(klass.file!, {
        current: KlassInfo.of(klass),
        *lookup(name) {
          return KlassInfo.of(yield* resolveClass(thread, klass.loader, name));
        },
        isSamePackage: (other) => klass.isInPackageOf((other as KlassInfo).klass),
      });
    } catch (error) {
      throw asLinkageError(error, klass.name);
    }
  }
  constrainOverrides(klass);
  // Another thread may have got further while this one was loading classes.
  if (klass.state === InitState.loaded) klass.state = InitState.linked;
}
