/** What the verdict and the page both say of a divergence. This runs in browsers too. */
import type { Both, Divergence, StackPicture, WordPicture } from '../model.js';

/** Completes "The two differ ...". */
export function divergenceHeadline(
  { precision, location, form, compiled }: Divergence,
  interpreters: Both<string>,
): string {
  if (precision === 'bytecode')
    return `first at ${location?.bytecode ?? 'a call from the runtime'}`;
  if (compiled) return `in the compiled code of ${compiled.join(' with ')}`;
  if (precision === 'trap') return 'somewhere from here to the next trap';
  return form
    ? `only at full speed, in the fused form "${form.name}" of ${interpreters[form.side]}`
    : 'only at full speed, with a cached top of stack: from here to the next call or backward branch';
}

/** One word of both stacks. */
export interface WordRow {
  readonly number: number;
  readonly name: string;
  readonly words: Both<WordPicture | undefined>;
  readonly differs: boolean;
}

/** The youngest frames of two stacks, with the words at one address in one row. */
export function sideBySide(stacks: Both<StackPicture>): WordRow[] {
  const [left, right] = stacks.map(
    ({ frames: [frame] }) =>
      new Map(frame?.words.map((word, index) => [frame.firstWord - index, word])),
  );
  return [...new Set([...left.keys(), ...right.keys()])]
    .sort((a, b) => b - a)
    .map((number) => {
      const words = [left.get(number), right.get(number)] as const;
      const { name } = (words[0] ?? words[1])!;
      return { number, name, words, differs: words[0]?.value !== words[1]?.value };
    });
}
