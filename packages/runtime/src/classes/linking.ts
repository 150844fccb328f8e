import { InitState } from '@zerospot/arena/constants';
import { asLinkageError, needsVerification } from '../oops/class-definition.js';
import type { Klass } from '../oops/klass.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Routine } from '../utilities/routine.js';
import { constrainOverrides } from './override-constraints.js';
import { verify } from './verification.js';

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
      yield* verify(thread, klass);
    } catch (error) {
      throw asLinkageError(error, klass.name);
    }
  }
  constrainOverrides(klass);
  // Another thread may have got further while this one was loading classes.
  if (klass.state === InitState.loaded) klass.state = InitState.linked;
}
