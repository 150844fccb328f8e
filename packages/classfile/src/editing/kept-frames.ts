// Frames for edited code. Those that the compiler declared say where classes join, so while they
// still hold, no class need be looked up, and the JVM loads none that it did not load before.
import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import { computeSizes } from '../assembler/limits.js';
import { Type } from '../constants.js';
import { findBlocks } from '../dataflow/bytecode.js';
import type { TypeState } from '../dataflow/frame.js';
import { StackMapReader } from '../dataflow/stack-map-reader.js';
import { isUninitialized } from '../dataflow/types.js';
import { StackMapError } from '../errors.js';
import { computeFrames, stackMapVersion, takesFrames } from '../frames/frame-computer.js';
import type { FrameContext } from '../frames/frame-context.js';
import { FrameFlow } from '../frames/frame-flow.js';

/** The code before it was edited, and where its parts are now. */
export interface Origin {
  readonly body: Code;
  /** The new bci of what was a jump's target. */
  target(bci: number): number | undefined;
  /** The new bci of an instruction. */
  instruction(bci: number): number | undefined;
}

/** A dataflow that adopts given frames where it meets them, and infers all else. */
class KeptFlow extends FrameFlow {
  frames: ReadonlyMap<number, TypeState> = new Map();
  /** The frames speak of this many locals. Those above are new. */
  oldLocals = 0;
  /** The pairs of types that adopting a frame takes to be assignable. */
  readonly widenings = new Set<string>();
  /** The pairs that the instructions do. */
  readonly uses = new Set<string>();

  read(table: Uint8Array): Map<number, TypeState> {
    const { context, method, body, successors } = this;
    return new StackMapReader(context, method, body, successors, table).read(this.initial);
  }

  /** Whether the code fits the frames, as far as can be told without any class. */
  fits(): boolean {
    this.context.assumed = this.uses;
    const fits = attempt(() => this.run()) === undefined;
    this.context.assumed = undefined;
    return fits;
  }

  protected override flowTo(bci: number, locals: readonly Type[], stack: readonly Type[]): void {
    const frame = this.frames.get(bci);
    if (frame === undefined) return super.flowTo(bci, locals, stack);
    const { context } = this;
    if (stack.length !== frame.stack.length) this.fail('Inconsistent stack height');
    context.assumed = this.widenings;
    frame.locals.forEach((type, at) => context.require(this, locals[at] ?? Type.top, type, ''));
    frame.stack.forEach((type, at) => context.require(this, stack[at], type, ''));
    context.assumed = this.uses;
    if (locals.length <= this.oldLocals) return super.flowTo(bci, frame.locals, frame.stack);
    const all = locals.map((type, at) =>
      at < this.oldLocals ? (frame.locals[at] ?? Type.top) : type,
    );
    super.flowTo(bci, all, frame.stack);
  }
}

/** Gives edited code its frames and sizes. */
export function updateFrames(
  context: FrameContext,
  method: Member,
  body: Code,
  origin: Origin,
): void {
  const kept = takesFrames(context.file, findBlocks(body))
    ? keep(context, method, body, origin)
    : undefined;
  if (kept?.isProven) return kept.flow.declare();
  const error = attempt(() => computeFrames(context, method, body));
  if (error === undefined) return;
  if (kept !== undefined) return kept.flow.declare();

  const hadNone = origin.body.rawAttribute('StackMapTable') === undefined;
  if (context.file.majorVersion === stackMapVersion && hadNone) computeSizes(method, body);
  else throw error;
}

/**
 * Runs the new code against the old frames. They hold if it fits them in no way that the old code
 * did not. They are proven enough if its instructions ask nothing new of their operands either.
 */
function keep(
  context: FrameContext,
  method: Member,
  body: Code,
  origin: Origin,
): { flow: KeptFlow; isProven: boolean } | undefined {
  const table = origin.body.rawAttribute('StackMapTable')?.bytes;
  if (table === undefined) return undefined;
  const old = new KeptFlow(context, method, origin.body);
  old.oldLocals = origin.body.maxLocals;
  if (attempt(() => (old.frames = old.read(table))) !== undefined) return undefined;

  const flow = new KeptFlow(context, method, body);
  flow.oldLocals = old.oldLocals;
  flow.frames = movedFrames(old.frames, origin);
  if (!flow.fits()) return undefined;
  if (flow.widenings.size + flow.uses.size > 0 && !old.fits()) return undefined;
  const isOld = (pair: string): boolean => old.widenings.has(pair) || old.uses.has(pair);
  if (![...flow.widenings].every(isOld)) return undefined;
  return { flow, isProven: [...flow.uses].every(isOld) };
}

function movedFrames(
  frames: ReadonlyMap<number, TypeState>,
  origin: Origin,
): Map<number, TypeState> {
  const move = (type: Type): Type => {
    if (!isUninitialized(type) || type === Type.uninitializedThis) return type;
    const bci = origin.instruction(type - Type.uninitialized);
    return bci === undefined ? Type.top : Type.uninitialized + bci;
  };
  const moved = new Map<number, TypeState>();
  for (const [oldBci, frame] of frames) {
    const bci = origin.target(oldBci);
    if (bci === undefined) continue;
    moved.set(bci, { ...frame, locals: frame.locals.map(move), stack: frame.stack.map(move) });
  }
  return moved;
}

function attempt(action: () => unknown): StackMapError | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof StackMapError) return error;
    throw error;
  }
}
