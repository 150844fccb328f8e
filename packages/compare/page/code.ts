import type { BytecodeImplementation } from '../src/model.js';
import type { Template } from '../src/report/designs.js';
import { type Child, element } from './dom.js';

/** Where each TosState keeps the top of the stack, and how many words that is. */
export const TOS_STATES: Record<string, { register: string; words: number } | undefined> = {
  itos: { register: 'eax', words: 1 },
  ltos: { register: 'rax', words: 2 },
  ftos: { register: 'xmm0', words: 1 },
  dtos: { register: 'xmm0', words: 2 },
};

/** What the generated code keeps in its registers. */
export const REGISTERS =
  'rbx: the arena · rbp: sp · rsi: bcp · rdi: locals · r12: the frame · r13: the budget · r14: the thread · r15: the dispatch table';

const TYPESCRIPT =
  /(?<comment>\/\/.*|\/\*[^]*?\*\/)|\b(?<keyword>case|break|continue|const|let|if|else|for|while|return)\b|\b(?<number>\d\w*)/g;
const ASSEMBLY = /^(?<keyword>\w+)|\b(?<number>\d\w*)/g;

/** Wraps each match in a span that has its group's name as its class. */
function highlight(text: string, tokens: RegExp): Child[] {
  const parts: Child[] = [];
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    const [kind] = Object.entries(match.groups!).find(([, value]) => value !== undefined)!;
    parts.push(text.slice(end, match.index), element('span', kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

export function switchSource({ cases }: BytecodeImplementation): HTMLElement {
  const blocks = cases.map(({ text }, index) =>
    highlight(index === 0 ? text : `\n\n${text}`, TYPESCRIPT),
  );
  return element('pre', 'code', blocks.length > 0 ? blocks : 'It has no case of its own.');
}

export function sourcePlace({ cases }: BytecodeImplementation): string {
  return cases.length > 0 ? `${cases[0].file}:${cases[0].line}` : '';
}

/** @param current The index of the line to mark. */
export function machineCode(
  template: Pick<Template, 'lines'> | undefined,
  current?: number,
): HTMLElement {
  if (!template)
    return element(
      'pre',
      'code',
      'Only the switch interpreter fuses it so.\nThe template interpreter chooses sequences of its own, which -XX:+PrintInterpreter shows.',
    );
  const lines = template.lines.map(({ offset, text, comments }, index) => [
    comments
      .filter((comment) => !/^\wtos entry$/.test(comment))
      .map((comment) => element('span', 'comment', `      ; ${comment}\n`)),
    element(
      'span',
      index === current ? 'instruction current' : 'instruction',
      element('span', 'offset', offset.toString(16).padEnd(6)),
      highlight(`${text}\n`, ASSEMBLY),
    ),
  ]);
  return element('pre', 'code', lines);
}

export function transition({ entryState, exitState, spills }: Template): string {
  return [entryState, spills && 'vtos', exitState].filter(Boolean).join(' → ');
}
