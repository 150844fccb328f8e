import type { Method } from './method.js';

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
