import { ThreadField } from '@zerospot/arena/constants';
import { decodeInstruction, opcodes } from '@zerospot/classfile';
import type { JavaThread } from './java-thread.js';

/** The method and the bytecode at which an interpreter last saved a thread, for when it fails. */
export function whereabouts({ vm, stack, address, name }: JavaThread): string {
  const where = `  in the thread "${name}"`;
  try {
    const callee = vm.arena.i32[address + ThreadField.callee];
    if (callee !== 0) return `${where}, entering ${vm.klasses.methodAt(callee)}`;
    const frame = stack.topFrame!.asInterpreterFrame();
    const method = vm.klasses.methodAt(frame.method);
    const bci = method.bciAt(frame.bcp);
    const bytecode = opcodes[decodeInstruction(method.code!.code, bci).op].name;
    const line = method.lineAt(bci);
    const source = line < 0 ? '' : ` (${method.holder.sourceFile}:${line})`;
    return `${where}, at ${bytecode} in ${method} @ ${bci}${source}`;
  } catch {
    // A faulty interpreter may have left anything in its frames.
    return where;
  }
}
