import { Arena } from '@zerospot/arena';
import type { BytecodeImplementation } from '@zerospot/compare';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import {
  TemplateInterpreter,
  type TemplateInterpreterOptions,
  TosState,
} from '@zerospot/template-interpreter';
import switchCases from 'embedded:switch-cases';

/** The members of a numeric enum. */
function membersOf<Member>(enumeration: Record<string, Member | string>): Member[] {
  return Object.values(enumeration).filter((member) => typeof member !== 'string') as Member[];
}

/** For each Bytecode, the switch interpreter's source and the template interpreter's machine code. */
export async function describeImplementations(
  options: TemplateInterpreterOptions,
): Promise<BytecodeImplementation[]> {
  const interpreter = new TemplateInterpreter(new Arena(), options);
  const disassembly = await interpreter.disassemble();
  interpreter.dispose();
  const hasTemplate = new Set(disassembly.codelets.flatMap(({ bytecodes }) => bytecodes ?? []));
  return membersOf<Bytecode>(Bytecode).map((bytecode) => ({
    name: Bytecode[bytecode],
    cases: switchCases
      .filter(({ labels }) => labels.includes(Bytecode[bytecode]))
      .map(({ file, line, text }) => ({ file, line, text })),
    templates: (hasTemplate.has(bytecode) ? membersOf<TosState>(TosState) : []).map((state) => {
      const lines = disassembly.template(bytecode, state);
      const exit = lines.find(({ dispatchesIn }) => dispatchesIn !== undefined)?.dispatchesIn;
      return {
        entryState: TosState[state],
        exitState: exit === undefined ? undefined : TosState[exit],
        lines: lines.map(({ offset, text, comments }) => ({ offset, text, comments })),
      };
    }),
  }));
}

/** The text of `-XX:+PrintInterpreter`. The switch interpreter has no codelets but its cases. */
export async function printInterpreter(interpreter: AbstractInterpreter): Promise<string> {
  if (interpreter instanceof TemplateInterpreter) return `${await interpreter.disassemble()}\n`;
  return switchCases.map(({ file, line, text }) => `${file}:${line}\n${text}\n\n`).join('');
}
