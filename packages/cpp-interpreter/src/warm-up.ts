import type { Address, Arena } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  MethodField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import {
  Bytecode,
  CacheEntry,
  Instruction,
  MethodKind,
  SwitchTable,
} from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import type { BytecodeInterpreter } from './bytecode-interpreter.js';
import { fusions } from './fusions.js';
import { Dispatch } from './messages.js';

/**
 * A small world in the globals' scratch space. Every operand, local, field and element in it holds
 * `object`, which is as good an index, offset or (tiny) float as it is a reference, so that any
 * instruction can run there.
 */
const enum World {
  object = Global.scratch,
  lock = Global.end - 2,
  thread = object + 64,
  klass = thread + 64,
  supertype = klass + 32,
  method = klass + 64,
  table = method + 64,
  code = table + 64,
  exit = code + 16,
  cacheOffset = 32,
  sp = code + 128,
  frame = sp + 32,
  /** The offset of a field and of a local, a selector, and the value of a constant. */
  operand = 8,
}

const LEAVE = Bytecode.return_to_runtime;
/** Enough turns of the loop for V8 to start keeping type feedback. */
const PRIMING_TICKS = 1000;

function operandOf(bytecode: Bytecode): number {
  if (bytecode === Bytecode.goto) return World.code;
  if (bytecode >= Bytecode.ifeq && bytecode < Bytecode.goto) return World.exit;
  if (bytecode >= Bytecode.fast_igetstatic && bytecode <= Bytecode.fast_aputstatic_volatile)
    return World.object + World.operand;
  if (bytecode >= Bytecode.fast_new) return World.supertype;
  switch (bytecode) {
    case Bytecode.tableswitch:
    case Bytecode.lookupswitch:
      return World.table;
    case Bytecode.fast_invokestatic:
    case Bytecode.fast_invokedirect:
      return World.method;
    case Bytecode.fast_invokevirtual:
      return KlassField.vtable;
    default:
      return World.operand;
  }
}

function buildWorld(i32: Int32Array): void {
  i32.fill(World.object, World.object, World.lock);
  i32.fill(0, World.thread, World.sp - 32);
  i32[World.klass + KlassField.elementKlass] = World.klass;
  i32[World.klass + KlassField.vtable] = World.method;
  i32[World.klass + KlassField.superCheckOffset] = KlassField.display;
  i32[World.supertype + KlassField.selector] = World.operand;
  i32[World.klass + KlassField.selectorTable] = World.table + SwitchTable.entries + 2;
  i32[World.klass + KlassField.display] = World.supertype;
  i32[World.exit] = LEAVE;
  i32[World.method + MethodField.code] = World.exit;
  i32[World.method + MethodField.cacheOffset] = World.cacheOffset;
  i32[World.method + MethodField.invocationLimit] = -1;
  i32[World.method + MethodField.countedKind] = MethodKind.zerolocals;
  i32[World.code + World.cacheOffset] = LEAVE << CacheEntry.resolvedShift;
  // A switch's one case, and then a selector table with a collision.
  i32.set(
    [World.exit, 1, 1, World.object, World.exit, 2, 0, World.operand, World.method],
    World.table,
  );
  i32[World.thread + ThreadField.tlabEnd] = World.lock;
}

/**
 * Runs every case of the loop before V8 compiles it, so that none is a surprise later. The arena is
 * left as it was. Returns false, with nothing done, if another OS thread has the scratch space.
 */
export function warmUp({ i32, u8 }: Arena, loop: BytecodeInterpreter): boolean {
  if (Atomics.compareExchange(i32, World.lock, 0, 1) !== 0) return false;
  buildWorld(i32);

  const run = (opcode: Bytecode, top: number, rest: number = World.object): void => {
    let bcp: Address = World.code;
    for (const [bytecode] of fusions[255 - opcode]?.parts ?? [[opcode]]) {
      i32[bcp] = (bytecode << Instruction.plainShift) | (KlassField.display << Instruction.aShift);
      i32[bcp + Instruction.b] = bytecode === Bytecode.iconst ? top : operandOf(bytecode);
      bcp += Instruction.units;
    }
    i32[World.code] |= opcode;
    i32[bcp] = i32[bcp + Instruction.units] = LEAVE;
    i32.fill(rest, World.sp, World.frame + 32);
    i32.fill(World.object, World.object, World.thread);
    i32[World.object] = World.klass;
    i32[World.object + ArrayField.length] = World.object + 1;
    i32[World.sp] = top;
    // The frame is its own caller, and what it returns to is the instruction that leaves.
    i32[World.frame + FrameField.nextFrame] = World.frame;
    i32[World.frame + FrameField.method] = World.method;
    i32[World.frame + FrameField.bcp] = World.code;
    i32[World.frame + FrameField.locals] = World.frame + 8;
    i32[World.thread + StackField.sp] = World.sp;
    i32[World.thread + StackField.topFrame] = World.frame;
    i32[World.thread + ThreadField.tlabTop] = World.object;
    loop(World.thread, Dispatch.normal, Bytecode.resolve);
    i32[World.thread + ThreadField.budget] = 2;
  };

  i32[World.thread + ThreadField.budget] = PRIMING_TICKS;
  run(Bytecode.goto, 0);
  for (let kind = MethodKind.utf16PutChar; kind >= MethodKind.zerolocals; kind--) {
    i32[World.method + MethodField.kind] = kind;
    for (const top of [World.object, 0]) {
      i32[World.thread + ThreadField.callee] = World.method;
      run(Bytecode.nop, top);
    }
  }
  i32[World.thread + ThreadField.callee] = 0;
  for (let opcode = 0; opcode < 256; opcode++) {
    run(opcode, World.object);
    run(opcode, 0);
  }
  // A fused form takes its operands from locals, which must be null in their turn.
  for (const { bytecode } of fusions) run(bytecode, 0, 0);
  run(Bytecode.iaload, -1);
  // V8 expects the result of `>>>` to fit in an int32 until it has seen one that does not.
  const { bytecode: fusedShift } = fusions.find(({ name }) => name === 'wload_const_lushr')!;
  for (const opcode of [Bytecode.lshr, Bytecode.lushr, fusedShift, Bytecode.l2d]) {
    run(opcode, 0, -1);
    run(opcode, -32, -1);
  }

  u8.fill(Card.clean, Card.table, Card.table + (Global.end >> Card.shift));
  i32.fill(0, World.object, World.lock);
  Atomics.store(i32, World.lock, 0);
  return true;
}
