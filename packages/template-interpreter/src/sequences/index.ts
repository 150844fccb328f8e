import { Bytecode } from '@zerospot/interpreter/constants';
import { expressionPatterns } from './expressions.js';

/**
 * Every sequence of two or more Bytecodes that a pattern spells. A pattern is a list of choices,
 * each of alternatives between bars. An alternative is any number of Bytecodes' names.
 */
function expand(pattern: readonly string[]): Bytecode[][] {
  let sequences: Bytecode[][] = [[]];
  for (const choice of pattern) {
    const alternatives = choice.split('|').map(parse);
    sequences = sequences.flatMap((head) => alternatives.map((tail) => [...head, ...tail]));
  }
  return sequences.filter((sequence) => sequence.length > 1);
}

function parse(names: string): Bytecode[] {
  return (names.match(/\S+/g) ?? []).map((name) => {
    const key = name in Bytecode ? name : `fast_${name}`;
    if (!(key in Bytecode)) throw new RangeError(`${name} is not a Bytecode`);
    return Bytecode[key as keyof typeof Bytecode];
  });
}

/** The fused sequences that this backend has beyond the shared `fusions`. */
export function listSequences(): Bytecode[][] {
  return expressionPatterns().flatMap(expand);
}
