import type { Agreement, Comparison, Divergence, Report } from '../src/model.js';
import { divergenceHeadline, sideBySide } from '../src/report/divergence.js';
import { card, type Child, element, section } from './dom.js';
import { drawStack, stackLegend } from './stack.js';
import { duration, whole } from './text.js';

function tile(classes: string, label: string, figure: string, note: Child = ''): HTMLElement {
  const value = element('b', '', figure, element('small', '', note));
  return element('div', `tile ${classes}`, element('span', '', label), value);
}

/** That the interpreters agree says nothing of how the program fared. */
function failure({ exitStatus, uncaught }: Agreement): Child {
  const words = [
    uncaught !== undefined && 'a thread died of an exception',
    exitStatus !== 0 && `the program ended with status ${exitStatus}`,
  ].filter(Boolean);
  return words.length > 0 && element('span', 'verdict differ', `On both, ${words.join(', and ')}`);
}

/** What was run, the verdict, and the headline figures. */
export function summary({
  title,
  interpreters,
  traps,
  agreement,
}: Comparison & Pick<Report, 'title'>): HTMLElement {
  const verdict = agreement
    ? element('span', 'verdict agree', '✓ The interpreters agree')
    : element('span', 'verdict differ', '✕ The interpreters differ');
  const times = agreement?.millis.map((millis, side) => {
    const ratio = agreement.millis[1 - side] / millis;
    const note = ratio > 1 && `${ratio.toFixed(1)}× as fast`;
    return tile(`side-${side}`, interpreters[side], duration(millis), note);
  });
  return element(
    'header',
    '',
    element('div', 'headline', element('h1', '', title), verdict, agreement && failure(agreement)),
    element(
      'div',
      'tiles',
      times,
      agreement && tile('', 'Bytecodes', whole(agreement.bytecodes)),
      tile('', 'Traps, each compared', whole(traps)),
    ),
    agreement?.uncaught !== undefined && element('pre', 'code uncaught', agreement.uncaught),
  );
}

export function divergenceSection(
  { interpreters }: Comparison,
  divergence: Divergence,
): HTMLElement {
  const { thread, location, operandsBefore, differences, stacks } = divergence;
  const differing = new Set(sideBySide(stacks).flatMap((row) => (row.differs ? [row.number] : [])));
  const row = (tag: 'th' | 'td', ...cells: string[]): HTMLElement =>
    element(
      'tr',
      '',
      cells.map((cell) => element(tag, '', cell)),
    );
  const facts = [
    row('td', 'Thread', thread),
    location && [
      row('td', 'Method', location.method),
      row('td', 'Bytecode', `${location.bci}: ${location.instruction}`),
      row(
        'td',
        'Source',
        `${location.sourceFile ?? 'unknown'}, line ${location.line ?? 'unknown'}`,
      ),
    ],
    operandsBefore.length > 0 && row('td', 'Operands before', operandsBefore.join(', ')),
  ];
  return section(
    'divergence',
    'Divergence',
    `They differ ${divergenceHeadline(divergence, interpreters)}.`,
    element(
      'div',
      'two',
      card('', 'Where', '', element('table', '', facts)),
      card(
        '',
        'What differs',
        '',
        element(
          'table',
          '',
          row('th', '', ...interpreters),
          differences.map(({ what, values }) => row('td', what, ...values)),
        ),
      ),
      stacks.map((stack, side) => {
        const drawing = drawStack(stack, { isChanged: (number) => differing.has(number) });
        const title = `${interpreters[side]}, afterwards`;
        return card(
          `side-${side} after`,
          title,
          stackLegend(),
          element('div', 'scroller', drawing),
        );
      }),
    ),
  );
}
