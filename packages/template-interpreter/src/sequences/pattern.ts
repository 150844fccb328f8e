import { Bytecode } from '@zerospot/interpreter/constants';

/** A list of choices, each of alternatives between bars, which are any number of Bytecodes. */
export type Pattern = readonly string[];

/** Every sequence of two or more Bytecodes that a pattern spells. */
export function expand(pattern: Pattern): Bytecode[][] {
  let sequences: Bytecode[][] = [[]];
  for (const choice of pattern) {
    const alternatives = choice.split('|').map(parse);
    sequences = sequences.flatMap((head) => alternatives.map((tail) => [...head, ...tail]));
  }
  return sequences.filter((sequence) => sequence.length > 1);
}

/** Names may leave out `fast_`. */
function parse(names: string): Bytecode[] {
  return (names.match(/\S+/g) ?? []).map((name) => {
    const key = name in Bytecode ? name : `fast_${name}`;
    if (!(key in Bytecode)) throw new RangeError(`${name} is not a Bytecode`);
    return Bytecode[key as keyof typeof Bytecode];
  });
}
