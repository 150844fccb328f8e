import { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method } from '@zerospot/runtime';
import { calleeOf } from './stepper.js';

/** Picks some methods. */
export type MethodFilter = (method: Method) => boolean;

/**
 * Makes a filter of patterns separated by commas. Each is `Class.method` or `Class::method`, with
 * or without the package and the descriptor, or else a class or a method alone. `*` is any text.
 */
export function methodFilter(patterns: string): MethodFilter {
  const alternatives = patterns.split(',').map((pattern) =>
    withDots(pattern.trim().replace('::', '.'))
      .split('*')
      .map((literal) => literal.replace(/[^\w]/g, '\\$&'))
      .join('.*'),
  );
  const expression = new RegExp(`(?:^|\\.)(?:${alternatives.join('|')})$`, 's');
  return ({ holder, name, descriptor }) => {
    const qualified = `${holder.externalName}.${name}`;
    // A descriptor names classes too, and is not to be taken for the end of a name.
    const candidates = [holder.externalName, qualified];
    if (patterns.includes('(')) candidates.push(qualified + descriptor);
    return candidates.some((candidate) => expression.test(withDots(candidate)));
  };
}

function withDots(name: string): string {
  return name.replaceAll('/', '.');
}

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
