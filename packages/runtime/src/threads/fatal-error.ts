import type { Method } from '../oops/method.js';
import type { JavaThread } from './java-thread.js';
import { forEachFrame } from './stack-walk.js';
import { whereabouts } from './whereabouts.js';

const JAVASCRIPT_FRAMES = 6;
const JAVA_FRAMES = 32;

/** A fault of the VM itself has ended it. The message is a short report, like HotSpot's hs_err. */
export class FatalError extends Error {
  override readonly name = 'FatalError';

  /** @param thread The one that was running, if any. */
  constructor(cause: unknown, thread?: JavaThread) {
    const lines = [
      'A fatal error has been detected by zerospot:',
      '',
      `  ${String(cause)}${isWildAccess(cause) ? ': the heap is damaged' : ''}`,
      ...(thread ? [whereabouts(thread)] : []),
      ...section('Java frames:', thread ? javaFrameLines(thread) : []),
      ...section('JavaScript frames:', javaScriptFrameLines(cause)),
    ];
    super(lines.join('\n'), { cause });
  }

  /** An error that has no report yet gets one. */
  static of(error: unknown, thread?: JavaThread): FatalError {
    return error instanceof FatalError ? error : new FatalError(error, thread);
  }
}

/** Whether WebAssembly has followed a reference out of the arena. */
function isWildAccess(cause: unknown): boolean {
  return cause instanceof WebAssembly.RuntimeError && cause.message.includes('memory access');
}

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', heading, ...lines.map((line) => `  ${line}`)];
}

function javaScriptFrameLines(cause: unknown): string[] {
  const frames = cause instanceof Error ? cause.stack?.match(/(?<=^ {4})at .*/gm) : undefined;
  return frames?.slice(0, JAVASCRIPT_FRAMES) ?? [];
}

function describeFrame(method: Method, bci: number): string {
  const { externalName, sourceFile = 'Unknown Source' } = method.holder;
  const line = method.lineAt(bci);
  const place = method.isNative ? 'Native Method' : sourceFile + (line < 0 ? '' : `:${line}`);
  return `at ${externalName}.${method.name}(${place})`;
}

function javaFrameLines(thread: JavaThread): string[] {
  const lines: string[] = [];
  try {
    forEachFrame(thread, (method, bcp) => {
      const isPastLimit = lines.length === JAVA_FRAMES;
      lines.push(isPastLimit ? '...' : describeFrame(method, method.bciAt(bcp)));
      return isPastLimit;
    });
  } catch {
    lines.push('... the rest of the stack is damaged');
  }
  return lines;
}
