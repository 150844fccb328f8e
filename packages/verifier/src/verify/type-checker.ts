import { opcodes } from '@zerospot/classfile';
import type { Type } from '@zerospot/classfile/constants';
import {
  branchTarget,
  InstructionRules,
  isStore,
  plainOpcode,
  StackMapReader,
  switchTargets,
  type TypeState,
} from '../dataflow.js';

const noFrames: ReadonlyMap<number, TypeState> = new Map();

/** Verifies a method in one pass, against the frames that it declares (JVMS §4.10.1). */
export class TypeChecker extends InstructionRules {
  private frames = noFrames;

  check(): void {
    const { code, body, successors } = this;
    const table = body.rawAttribute('StackMapTable')?.bytes;
    if (table !== undefined && table.length > 0) {
      const reader = new StackMapReader(this.context, this.method, body, successors, table);
      this.frames = reader.read(this);
    }
    const { exceptionTable } = body;
    const tryStarts =
      exceptionTable.length > 0 ? new Set(exceptionTable.map(({ startPc }) => startPc)) : undefined;

    const declared = this.frames.keys();
    let nextDeclared = declared.next().value;
    let fallsThrough = true;
    for (let bci = 0; bci < code.length; bci = successors[bci]) {
      this.bci = bci;
      if (bci === nextDeclared) {
        const frame = this.frameAt(bci);
        if (fallsThrough)
          this.match(this.stack, frame, 'Instruction type does not match stack map');
        this.adopt(frame);
        nextDeclared = declared.next().value;
      } else if (!fallsThrough) {
        this.fail('Expecting a stack map frame');
      }

      // A handler sees the locals as they were before a store. For other instructions the order
      // decides only which class is loaded first.
      const opcode = plainOpcode(code, bci);
      const handlersDue = tryStarts !== undefined && (this.localsChanged || tryStarts.has(bci));
      if (handlersDue && isStore(opcode)) this.flowToHandlers();
      this.execute(opcode);
      const { flow } = opcodes[opcode];
      if (flow === 'branch' || flow === 'goto') this.jump(branchTarget(code, bci));
      else if (flow === 'switch') for (const target of switchTargets(code, bci)) this.jump(target);
      if (handlersDue && !isStore(opcode)) this.flowToHandlers();
      fallsThrough = flow === 'next' || flow === 'branch';
    }
    if (fallsThrough) this.fail('Control flow falls through code end');
  }

  protected override flowToHandlers(): void {
    const { exceptionTable } = this.body;
    this.context.spend(this, exceptionTable.length);
    for (let at = 0; at < exceptionTable.length; at++) {
      const handler = exceptionTable[at];
      if (this.bci < handler.startPc || this.bci >= handler.endPc) continue;
      const reason = 'Stack map does not match the one at exception handler';
      this.match([this.caughtBy(handler)], this.frameAt(handler.handlerPc), reason);
    }
    this.localsChanged = false;
  }

  private jump(target: number): void {
    this.match(this.stack, this.frameAt(target), 'Inconsistent stackmap frames at branch target');
  }

  private frameAt(bci: number): TypeState {
    return this.frames.get(bci) ?? this.fail(`Expecting a stackmap frame at branch target ${bci}`);
  }

  /** The current locals, with `stack`, must be assignable to the declared frame. */
  private match(stack: readonly Type[], frame: TypeState, reason: string): void {
    const { context } = this;
    const { locals } = frame;
    if (stack.length !== frame.stack.length) this.fail(`${reason}: the stack sizes differ`);
    context.spend(this, locals.length + stack.length + 4);
    for (let at = 0; at < locals.length; at++) {
      const type = this.local(at);
      if (type !== locals[at]) context.require(this, type, locals[at], reason);
    }
    for (let at = 0; at < stack.length; at++) {
      if (stack[at] !== frame.stack[at]) context.require(this, stack[at], frame.stack[at], reason);
    }
    if (this.thisUninitialized && !frame.thisUninitialized) {
      this.fail(`${reason}: 'this' is not yet initialized`);
    }
  }
}
