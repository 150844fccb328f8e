// Reading instructions in place, with no object made for each.
import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import { Access, Op } from '../constants.js';
import { instructionLength, intAt, opcodes, switchOperands } from '../opcodes.js';

/** Before version 51, a class initialiser is static whatever its flags say (JVMS §2.9.2). */
export function isStatic(method: Member): boolean {
  return (method.accessFlags & Access.static) !== 0 || method.name === '<clinit>';
}

export function u2(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 8) | bytes[at + 1];
}

/** The opcode at `bci`, with `wide iload` and `iload_2` both read as `iload`, and so on. */
export function plainOpcode(code: Uint8Array, bci: number): Op {
  const opcode = code[bci];
  if (opcode > Op.astore_3) return opcode === Op.wide ? code[bci + 1] : opcode;
  if (opcode >= Op.istore_0) return Op.istore + ((opcode - Op.istore_0) >> 2);
  if (opcode >= Op.iload_0 && opcode <= Op.aload_3) return Op.iload + ((opcode - Op.iload_0) >> 2);
  return opcode;
}

/** The local that the load, store, `iinc` or `ret` at `bci` names. */
export function localIndex(code: Uint8Array, bci: number): number {
  const opcode = code[bci];
  if (opcode >= Op.iload_0 && opcode <= Op.aload_3) return (opcode - Op.iload_0) & 3;
  if (opcode >= Op.istore_0 && opcode <= Op.astore_3) return (opcode - Op.istore_0) & 3;
  return opcode === Op.wide ? u2(code, bci + 2) : code[bci + 1];
}

/** How many locals an instruction touches, by its plain opcode. */
export function localsTouched(opcode: Op): number {
  if (opcode === Op.lload || opcode === Op.dload) return 2;
  if (opcode === Op.lstore || opcode === Op.dstore) return 2;
  const { format } = opcodes[opcode];
  return format === 'local' || format === 'increment' ? 1 : 0;
}

export function isStore(opcode: Op): boolean {
  return opcode >= Op.istore && opcode <= Op.astore;
}

export function branchTarget(code: Uint8Array, bci: number): number {
  const isWide = code[bci] === Op.goto_w || code[bci] === Op.jsr_w;
  return bci + (isWide ? intAt(code, bci + 1) : (u2(code, bci + 1) << 16) >> 16);
}

/** The targets of the switch at `bci`, the default first. */
export function switchTargets(code: Uint8Array, bci: number): number[] {
  const operands = switchOperands(bci);
  const end = bci + instructionLength(code, bci);
  const stride = code[bci] === Op.tableswitch ? 4 : 8;
  const targets = [bci + intAt(code, operands)];
  for (let at = operands + 12; at < end; at += stride) targets.push(bci + intAt(code, at));
  return targets;
}

/** For a table by bci. Most methods are so short that a typed array costs more to make than to use. */
export function zeros(length: number): number[] {
  const array = new Array<number>(length);
  for (let at = 0; at < length; at++) array[at] = 0;
  return array;
}

/** The outline of a method's control flow. */
export interface Blocks {
  /** 1 at each bci that starts a basic block. The same handlers cover all of a block. */
  readonly leaders: readonly number[];
  /** One more than the highest local that an instruction touches. */
  readonly localsUsed: number;
  readonly hasSubroutines: boolean;
}

export function findBlocks({ code, exceptionTable }: Code): Blocks {
  const leaders = zeros(code.length + 1);
  let localsUsed = 0;
  let hasSubroutines = false;
  leaders[0] = leaders[code.length] = 1;
  for (const { startPc, endPc, handlerPc } of exceptionTable) {
    leaders[startPc] = leaders[endPc] = leaders[handlerPc] = 1;
  }
  for (let bci = 0, next; bci < code.length; bci = next) {
    next = bci + instructionLength(code, bci);
    const opcode = plainOpcode(code, bci);
    const touched = localsTouched(opcode);
    if (touched > 0) localsUsed = Math.max(localsUsed, localIndex(code, bci) + touched);
    const { flow } = opcodes[opcode];
    if (flow === 'next') continue;
    leaders[next] = 1;
    if (flow === 'jsr') hasSubroutines = true;
    if (flow === 'switch') {
      for (const target of switchTargets(code, bci)) leaders[target] = 1;
    } else if (flow === 'branch' || flow === 'goto' || flow === 'jsr') {
      leaders[branchTarget(code, bci)] = 1;
    }
  }
  return { leaders, localsUsed, hasSubroutines };
}

/** Applies `pop`, `swap` or one of the `dup`s, which move slots whatever they hold. Returns the new top. */
export function shuffle(opcode: Op, slots: number[], top: number): number {
  const { pops, pushes } = opcodes[opcode];
  const base = top - pops.length;
  const taken = slots.slice(base, top);
  for (let at = 0; at < pushes.length; at++) slots[base + at] = taken[pops.indexOf(pushes[at])];
  return base + pushes.length;
}
