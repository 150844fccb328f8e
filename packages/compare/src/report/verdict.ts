import type { Agreement, Comparison, Divergence, StackPicture } from '../model.js';
import { formatWord, frameTitle } from '../stacks/format.js';
import { formatLocation } from '../stacks/locations.js';
import { divergenceHeadline, sideBySide } from './divergence.js';

const whole = (number: number): string => Math.round(number).toLocaleString('en');

/** Rows as lines, each column as wide as its widest cell. */
function table(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd(),
  );
}

function agreementLines(comparison: Comparison, { bytecodes, millis }: Agreement): string[] {
  const { interpreters, traps, memoryChecks } = comparison;
  const fastest = Math.min(...millis);
  const timeWidth = whole(Math.max(...millis)).length;
  return [
    `${interpreters.join(' and ')} agree.`,
    ...table([
      ['bytecodes', whole(bytecodes)],
      ['traps', `${whole(traps)}, with the running frame compared at each`],
      ['memory checks', whole(memoryChecks)],
      ...interpreters.map((name, side) => [
        name,
        `${whole(millis[side]).padStart(timeWidth)} ms  ${(millis[side] / fastest).toFixed(2)}x`,
      ]),
    ]),
  ];
}

function divergenceLines({ interpreters }: Comparison, divergence: Divergence): string[] {
  const { thread, location, operandsBefore, differences, stacks } = divergence;
  const facts = [['thread', `"${thread}"`]];
  if (location)
    facts.push(['method', formatLocation(location)], ['bytecode', location.instruction]);
  if (operandsBefore.length > 0) facts.push(['operands before', operandsBefore.join(', ')]);
  const title = ({ frames }: StackPicture): string =>
    frames.length > 0 ? frameTitle(frames[0]) : 'none that can be read';
  const titles = new Set(stacks.map(title));
  return [
    `${interpreters.join(' and ')} differ ${divergenceHeadline(divergence, interpreters)}.`,
    ...table(facts),
    '',
    ...table([
      ['What differs', ...interpreters],
      ...differences.map(({ what, values }) => [what, ...values]),
    ]),
    '',
    `  The youngest frame afterwards: ${[...titles].join(', and ')}`,
    ...table([
      ['', 'word', '', ...interpreters],
      ...sideBySide(stacks).map(({ number, name, words, differs }) => [
        differs ? '!' : '',
        String(number),
        name,
        ...words.map((word) => (word ? formatWord(word) : '')),
      ]),
    ]),
    ...stacks[0].frames.slice(1).map((frame) => `    called from ${frameTitle(frame)}`),
  ];
}

/** The verdict as text for a terminal. */
export function formatVerdict(comparison: Comparison): string {
  const { agreement, divergence } = comparison;
  const lines = agreement
    ? agreementLines(comparison, agreement)
    : divergenceLines(comparison, divergence!);
  return `${lines.join('\n')}\n`;
}
