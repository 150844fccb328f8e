import type { Address, Ref } from '@zerospot/arena';
import { StackFrameStream } from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import type { JavaThread } from './java-thread.js';

/** One activation of a Java or native method. */
export interface JavaFrame {
  readonly method: Method;
  /** -1 in a native method. */
  readonly bci: number;
}

/** Calls `visit` for each method on a thread's stack, youngest first, until it returns true. */
export function forEachFrame(
  thread: JavaThread,
  visit: (method: Method, bcp: Address, frame: Address) => boolean | void,
): void {
  const { klasses } = thread.vm;
  thread.osThread?.stop();
  for (const frame = new StackFrameStream(thread.stack); !frame.isDone; frame.next()) {
    if (!frame.isInterpreterFrame) continue;
    if (visit(klasses.methodAt(frame.method), frame.bcp, frame.address)) return;
  }
}

/** The objects in a frame's monitor slots, the last one entered first. */
export function monitorsOf({ arena: { i32 } }: Universe, frame: Address): Ref[] {
  const objects: Ref[] = [];
  const first = frame + FrameField.firstMonitor;
  for (let slot = i32[frame + FrameField.stackBase]; slot <= first; slot += Word.units) {
    if (i32[slot] !== 0) objects.push(i32[slot]);
  }
  return objects;
}

/** Every activation on a thread's stack, youngest first, hidden ones too. */
export function javaFrames(thread: JavaThread): JavaFrame[] {
  const frames: JavaFrame[] = [];
  forEachFrame(thread, (method, bcp) => void frames.push({ method, bci: method.bciAt(bcp) }));
  return frames;
}
