import { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method, MethodFilter } from '@zerospot/runtime';
import { calleeOf } from './stepper.js';

export { type MethodFilter, methodFilter } from '@zerospot/runtime';

/** The methods that a filter picks, found as they are linked, so that nothing need step till then. */
export class MatchedMethods extends Set<Method> {
  constructor(private readonly filter: MethodFilter) {
    super();
  }

  afterTrap(thread: JavaThread, trap: Trap): void {
    if (trap !== Trap.linkMethod) return;
    const method = calleeOf(thread)!;
    if (method.code && this.filter(method)) this.add(method);
  }
}

/** The program's own `main`. For a source file, javac's launcher has one that runs before it. */
export const isMain: MethodFilter = ({ holder, name, descriptor }) =>
  name === 'main' &&
  (descriptor === '([Ljava/lang/String;)V' || descriptor === '()V') &&
  !holder.name.startsWith('com/sun/tools/javac/launcher/');
