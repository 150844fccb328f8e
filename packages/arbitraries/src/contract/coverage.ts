import { MethodField, ObjectField, ThreadField } from '@zerospot/arena/constants';
import { opcodes } from '@zerospot/classfile';
import { Op } from '@zerospot/classfile/constants';
import { type Harness } from '@zerospot/harness';
import { bciOf, methodKindTraits } from '@zerospot/interpreter';
import { Bytecode, Instruction, MethodKind, Trap } from '@zerospot/interpreter/constants';

const namesOf = (values: object): string[] =>
  Object.values(values).filter((value) => typeof value === 'string');

/** What the cases have been seen to run. Nothing is taken on a case's word. */
export class Coverage {
  private readonly seen = new Set<string>();

  /** Notes the method that the thread is about to enter, or else the instruction it is about to run. */
  noteNext({ arena, classes, stack, thread }: Harness): void {
    const { i32, u8 } = arena;
    const noteEntry = (method: number): unknown =>
      this.seen.add(`MethodKind.${MethodKind[i32[method + MethodField.kind]]}`);
    const callee = i32[thread + ThreadField.callee];
    const frame = stack.topFrame;
    if (callee !== 0) noteEntry(callee);
    if (callee !== 0 || !frame?.isInterpreterFrame()) return;

    const { method, bcp } = frame;
    const { code } = classes.methodAt(method).code!;
    const bci = bciOf(arena, method, bcp);
    const plain: Bytecode = u8[bcp * 4 + 1];
    this.seen.add(`Op.${opcodes[code[bci] as Op].name}`);
    if (code[bci] === Op.wide) this.seen.add(`Op.wide ${opcodes[code[bci + 1] as Op].name}`);
    this.noteBytecode(plain);
    if (plain === Bytecode.fast_invokestatic || plain === Bytecode.fast_invokedirect) {
      noteEntry(i32[bcp + Instruction.b]);
    } else if (plain === Bytecode.fast_invokevirtual) {
      const receiver = i32[stack.sp + (i32[bcp] >>> Instruction.aShift)];
      const selected = i32[i32[receiver + ObjectField.klass] + i32[bcp + Instruction.b]];
      if (selected !== 0) noteEntry(selected);
    }
  }

  noteBytecode(bytecode: Bytecode): void {
    this.seen.add(`Bytecode.${Bytecode[bytecode]}`);
  }

  noteTrap(trap: Trap): void {
    this.seen.add(`Trap.${Trap[trap]}`);
    if (trap === Trap.returned) this.noteBytecode(Bytecode.return_to_runtime);
  }

  missing(isDeclined: (kind: MethodKind) => boolean): string[] {
    const rows = Object.values(opcodes);
    const widened = rows.filter(({ format }) => format === 'local' || format === 'increment');
    return [
      ...rows.map(({ name }) => `Op.${name}`),
      ...widened.map(({ name }) => `Op.wide ${name}`),
      ...namesOf(Bytecode).map((name) => `Bytecode.${name}`),
      ...methodKindTraits.flatMap((_, kind) =>
        isDeclined(kind) ? [] : `MethodKind.${MethodKind[kind]}`,
      ),
      ...namesOf(Trap).map((name) => `Trap.${name}`),
    ].filter((name) => !this.seen.has(name));
  }
}
