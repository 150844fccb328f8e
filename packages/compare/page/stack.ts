import type { FramePicture, StackPicture, WordPicture } from '../src/model.js';
import { type Child, element, withAttributes } from './dom.js';
import { shortMethod } from './text.js';

/** What to point out in a drawing of a stack. */
export interface Emphasis {
  /** Whether the word with this number is to stand out. */
  isChanged(number: number, word: WordPicture): boolean;
  /** The top words that the template interpreter has in a register. */
  readonly cached?: { readonly register: string; readonly words: number };
}

const FRAME_NAMES = {
  entry: 'EntryFrame',
  interpreter: 'InterpreterFrame',
  shark: 'SharkFrame',
  stub: 'FakeStubFrame',
};

function frameLabel({ type, method, location }: FramePicture): HTMLElement {
  let detail = type === 'entry' ? 'the runtime called Java' : 'the runtime’s own code';
  if (method) detail = location ? `bci ${location.bci}` : 'native';
  if (location?.line !== undefined) detail += `, line ${location.line}`;
  const label = element(
    'div',
    'frame-label',
    element('small', '', FRAME_NAMES[type]),
    method !== undefined && element('b', '', shortMethod(method)),
    element('span', '', detail),
  );
  return withAttributes(label, { title: method });
}

function wordRow(word: WordPicture, number: number, isChanged: boolean, tag: Child): HTMLElement {
  const isGarbage = word.value === '';
  return element(
    'div',
    `word ${word.area}${isChanged ? ' changed' : ''}${isGarbage ? ' garbage' : ''}`,
    element('span', 'word-number', String(number)),
    element('span', 'word-name', word.name),
    withAttributes(element('span', 'word-value', isGarbage ? word.type : word.value), {
      title: word.value,
    }),
    tag || element('span', 'word-type', !isGarbage && word.type?.replace('reference', 'ref')),
  );
}

/** A ZeroStack with its youngest word at the top, which is its lowest address. */
export function drawStack({ frames, olderFrames }: StackPicture, emphasis: Emphasis): HTMLElement {
  const { cached } = emphasis;
  const drawn = frames.map((frame, depth) => {
    const rows = frame.words.map((word, index) => {
      const number = frame.firstWord - index;
      const isCached = depth === 0 && word.area === 'operand' && index < (cached?.words ?? 0);
      const tag = isCached && element('span', 'register', `in ${cached!.register}`);
      return wordRow(word, number, emphasis.isChanged(number, word), tag);
    });
    return element('div', `frame ${frame.type}`, frameLabel(frame), element('div', 'words', rows));
  });
  return element(
    'div',
    'stack',
    drawn.length > 0 ? drawn : element('p', 'more', 'This stack cannot be walked.'),
    olderFrames > 0 && element('p', 'more', `${olderFrames} older frames`),
  );
}

export function stackLegend(): HTMLElement {
  const areas = ['operand', 'monitor', 'header', 'local', 'parameter'];
  return element(
    'span',
    'legend',
    areas.map((area) => element('span', `key ${area}`, area)),
  );
}
