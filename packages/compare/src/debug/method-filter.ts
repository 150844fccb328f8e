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
  const filters = patterns.split(',').map((pattern): MethodFilter => {
    const literals = withDots(pattern.trim().replace('::', '.')).split('*');
    const source = literals.map((literal) => literal.replace(/\W/g, '\\$&')).join('.*');
    const expression = new RegExp(`(?:^|\\.)${source}$`, 's');
    return ({ holder: { externalName }, name, descriptor }) => {
      const candidates = pattern.includes('(')
        ? [`${externalName}.${name}${descriptor}`]
        : [`${externalName}.${name}`, externalName];
      return candidates.some((candidate) => expression.test(withDots(candidate)));
    };
  });
  return (method) => filters.some((filter) => filter(method));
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

/** The program's own `main`. For a source file, javac's launcher has one that runs before it. */
export const isMain: MethodFilter = ({ holder, name, descriptor }) =>
  name === 'main' &&
  (descriptor === '([Ljava/lang/String;)V' || descriptor === '()V') &&
  !holder.name.startsWith('com/sun/tools/javac/launcher/');
