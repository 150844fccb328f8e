import type { Agreement, Count, Profile, Report } from '../src/model.js';
import { button, card, element, fill, section, svg, withAttributes } from './dom.js';
import { compact, duration, methodLabels, percent, whole } from './text.js';

const SHOWN_ROWS = 14;
const PLOT = { width: 640, height: 260, left: 58, right: 16, top: 12, bottom: 28 };

/** Horizontal bars, the longest first. Shares are of `total`. */
function histogram(
  title: string,
  note: string,
  counts: readonly Count[],
  total: number,
  label: (names: string[]) => string[] = (names) => names,
): HTMLElement {
  const labels = label(counts.map(({ name }) => name));
  const row = ({ name, count }: Count, index: number): HTMLElement => {
    const bar = element('span', 'bar');
    bar.style.width = `${(100 * count) / counts[0].count}%`;
    return withAttributes(
      element(
        'div',
        'bar-row',
        element('span', 'bar-name', labels[index]),
        element('span', 'track', bar),
        element('span', 'figure', compact(count)),
        element('span', 'figure share', percent(count / total)),
      ),
      { title: `${name}: ${whole(count)}` },
    );
  };
  const rows = element('div', 'bars', counts.slice(0, SHOWN_ROWS).map(row));
  const more = button(`Show ${counts.length - SHOWN_ROWS} more`, 'Show every row', () => {
    fill(rows, counts.map(row));
    more.remove();
  });
  return card('histogram', title, note, rows, counts.length > SHOWN_ROWS && more);
}

/** Round numbers from 0 up to `maximum`. */
function ticksUpTo(maximum: number): number[] {
  const power = 10 ** Math.floor(Math.log10(maximum / 5));
  const step = power * [1, 2, 5, 10].find((factor) => maximum / (power * factor) <= 6)!;
  return Array.from({ length: Math.floor(maximum / step) + 1 }, (_, index) => index * step);
}

function timeline({ bytecodes, millis }: Agreement, { timeline }: Profile): SVGElement {
  const { width, height, left, right, top, bottom } = PLOT;
  const longest = Math.max(...millis);
  const x = (count: number): number => left + ((width - left - right) * count) / bytecodes;
  const y = (time: number): number => height - bottom - ((height - bottom - top) * time) / longest;
  const line = (side: number): SVGElement => {
    const points = timeline.map((point) => `${x(point.bytecodes)},${y(point.millis[side])}`);
    return svg('polyline', {
      class: `side-${side}`,
      points: [`${x(0)},${y(0)}`, ...points].join(' '),
    });
  };
  return svg(
    'svg',
    { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'Time against bytecodes' },
    ticksUpTo(longest).map((time) => [
      svg('line', { x1: left, x2: width - right, y1: y(time), y2: y(time) }),
      svg('text', { x: left - 8, y: y(time) + 4, 'text-anchor': 'end' }, duration(time)),
    ]),
    ticksUpTo(bytecodes).map((count) =>
      svg('text', { x: x(count), y: height - 8, 'text-anchor': 'middle' }, compact(count)),
    ),
    line(1),
    line(0),
  );
}

function timeBar(name: string, side: number, agreement: Agreement, share: number): HTMLElement {
  const millis = agreement.millis[side];
  const part = (classes: string, fraction: number): HTMLElement => {
    const made = element('span', classes);
    made.style.width = `${(100 * fraction * millis) / Math.max(...agreement.millis)}%`;
    return made;
  };
  const nanos = (1e6 * share * millis) / agreement.bytecodes;
  return element(
    'div',
    `time side-${side}`,
    element('div', 'time-head', element('b', '', name), duration(millis)),
    element('div', 'time-bar', part('in-bytecodes', share), part('in-runtime', 1 - share)),
    element(
      'p',
      '',
      `${duration(share * millis)} in bytecodes, ${Number(nanos.toPrecision(2)).toLocaleString('en')} ns each; `,
      `${duration((1 - share) * millis)} in the runtime`,
    ),
  );
}

export function timeSection(
  { interpreters }: Report,
  agreement: Agreement,
  profile: Profile,
): HTMLElement {
  return section(
    'time',
    'Time',
    'Each interpreter replayed the same recording alone, with no checks and no waiting. The runtime, which loads classes, runs natives and collects garbage, is the same code for both.',
    element(
      'div',
      'two',
      card(
        '',
        'Where it went',
        'grey is the runtime',
        interpreters.map((name, side) =>
          timeBar(name, side, agreement, profile.interpreterShares[side]),
        ),
      ),
      card('plot', 'Time against bytecodes run', 'steeper is slower', timeline(agreement, profile)),
    ),
  );
}

export function histogramsSection(
  { traps }: Report,
  { bytecodes }: Agreement,
  profile: Profile,
): HTMLElement {
  return section(
    'histograms',
    'What ran',
    'Counts are of the class files’ own bytecodes, before rewriting, and are the same on both interpreters. A trap is a return to the runtime for something that an interpreter cannot do alone.',
    element(
      'div',
      'three',
      histogram('Bytecodes', '', profile.bytecodes, bytecodes),
      histogram('Pairs', 'what is worth fusing', profile.pairs, bytecodes),
      histogram('Hot methods', 'by bytecodes run', profile.methods, bytecodes, methodLabels),
    ),
    element(
      'div',
      'two',
      histogram('Traps', 'by cause', profile.traps, traps),
      histogram('Native methods', 'as a share of all traps', profile.natives, traps, methodLabels),
    ),
  );
}
