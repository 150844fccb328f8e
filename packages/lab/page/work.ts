import { DEFAULTS, type Lesson, type Work } from '../lessons/index.js';

const MAXIMUM_LINK_BYTES = 1 << 20;

/** Takes only what makes sense of data from outside. A link never carries handlers, which are scripts. */
function workFrom(data: Partial<Record<keyof Work, unknown>>): Work {
  const { source, breakpoints, interpreter, usesShark, unit } = data;
  if (typeof source !== 'string') throw new TypeError('no source');
  return {
    source,
    breakpoints: Array.isArray(breakpoints) ? breakpoints.filter(Number.isInteger) : [],
    interpreter: interpreter === 'templates' ? interpreter : 'switch',
    usesShark: usesShark === true,
    unit: unit === 'line' || unit === 'instruction' ? unit : DEFAULTS.unit,
  };
}

/** Several labs may share a host. */
const keyOf = ({ id }: Lesson): string =>
  `zerospot ${location.pathname.replace(/index\.html$/, '')} ${id}`;

/** What the reader has made of a lesson, or else the lesson itself. */
export function loadWork(lesson: Lesson): Work {
  try {
    const saved = JSON.parse(localStorage.getItem(keyOf(lesson))!);
    return {
      ...workFrom(saved),
      handlers: lesson.handlers && String(saved.handlers ?? lesson.handlers),
    };
  } catch {
    return lesson;
  }
}

/** False if the browser has no room for it, or keeps nothing. */
export function saveWork(lesson: Lesson, work: Work): boolean {
  try {
    localStorage.setItem(keyOf(lesson), JSON.stringify(work));
    return true;
  } catch {
    return false;
  }
}

/** What follows `#share=` in a link: the work as JSON, deflated, in base64url. */
export async function encodeShare(work: Work): Promise<string> {
  const stream = new Blob([JSON.stringify(workFrom(work))])
    .stream()
    .pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** A link's work, as a lesson of its own, so that it takes the place of nothing that the reader has. */
export async function decodeShare(code: string): Promise<Lesson> {
  const bytes = Uint8Array.from(atob(code.replaceAll('-', '+').replaceAll('_', '/')), (each) =>
    each.charCodeAt(0),
  );
  let room = MAXIMUM_LINK_BYTES;
  const limit = new TransformStream<Uint8Array>({
    transform(part, controller) {
      if ((room -= part.length) < 0) throw new RangeError('too long');
      controller.enqueue(part);
    },
  });
  const stream = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream('deflate'))
    .pipeThrough(limit);
  return {
    ...workFrom(await new Response(stream).json()),
    id: `share=${code}`,
    title: 'A shared program',
    text: 'This program came with your link. Press *Run* to try it. Your changes stay in this browser, apart from your other work, and *Share* makes a new link that holds them.',
  };
}
