import type { FramePicture, StackPicture, WordPicture } from '../model.js';
import { formatLocation } from './locations.js';

/** Enough to see what is going on, where a stack may be many thousands deep. */
const FRAMES_IN_FULL = 32;

export function frameTitle({ type, method, location }: FramePicture): string {
  if (type === 'entry' || type === 'stub') return type === 'entry' ? 'EntryFrame' : 'FakeStubFrame';
  if (type === 'shark') return `${formatLocation(location!)}, a SharkFrame`;
  return location ? formatLocation(location) : `${method} (Native Method)`;
}

/** `int 7`, or the value alone where it says what it is. */
export function formatWord({ type, value }: WordPicture): string {
  if (type === undefined || type === 'reference') return value;
  return value === '' ? `(${type})` : `${type} ${value}`;
}

/** A stack as text: the youngest frames word by word, and the others by name. */
export function formatStack({ frames }: StackPicture): string {
  const lines = frames.flatMap((frame, depth) => [
    `  ${frameTitle(frame)}`,
    ...(depth < FRAMES_IN_FULL ? frame.words : []).map(
      (word, index) =>
        `    ${String(frame.firstWord - index).padStart(6)}  ${word.name.padEnd(20)} ${formatWord(word)}`,
    ),
  ]);
  return `${lines.join('\n')}\n`;
}
