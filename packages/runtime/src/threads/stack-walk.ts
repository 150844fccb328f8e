import type { Address, Ref } from '@zerospot/arena';
import { StackFrameStream, type ZeroStack } from '@zerospot/zero-stack';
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

/** Is given each method on a stack, youngest first, until it returns true. */
export type FrameVisitor = (method: Method, bcp: Address, frame: Address) => boolean | void;

/**
 * Whose frames a walk gives, of a thread that carries a virtual thread: the `current` thread's, which
 * is the virtual one, or the `carrier`'s own, or `all`.
 */
export type WalkExtent = 'current' | 'carrier' | 'all';

/** Walks one ZeroStack. True if `visit` ended the walk. */
export function forEachFrameOf(
  { klasses }: Universe,
  stack: ZeroStack,
  visit: FrameVisitor,
): boolean {
  for (const frame = new StackFrameStream(stack); !frame.isDone; frame.next()) {
    if (!frame.isInterpreterFrame) continue;
    if (visit(klasses.methodAt(frame.method), frame.bcp, frame.address)) return true;
  }
  return false;
}

/** The stacks of a thread's continuations from the innermost outwards, and then its own. */
export function stacksOf(thread: JavaThread, extent: WalkExtent): ZeroStack[] {
  thread.osThread?.stop();
  let stacks = [thread.stack];
  for (let each = thread.continuation; each; each = each.parent) {
    if (each.entry.isVirtualThread && extent === 'current') break;
    if (each.entry.isVirtualThread && extent === 'carrier') stacks = [];
    stacks.push((each.parent?.block ?? thread.ownStackBlock).suspended);
  }
  return stacks;
}

/** Calls `visit` for each method that a thread is in, youngest first, until it returns true. */
export function forEachFrame(
  thread: JavaThread,
  visit: FrameVisitor,
  extent: WalkExtent = 'current',
): void {
  for (const stack of stacksOf(thread, extent)) if (forEachFrameOf(thread.vm, stack, visit)) return;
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
export function javaFrames(thread: JavaThread, extent: WalkExtent = 'current'): JavaFrame[] {
  const frames: JavaFrame[] = [];
  forEachFrame(
    thread,
    (method, bcp) => void frames.push({ method, bci: method.bciAt(bcp) }),
    extent,
  );
  return frames;
}
