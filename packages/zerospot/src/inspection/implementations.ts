import { Arena } from '@zerospot/arena';
import type { BytecodeImplementation } from '@zerospot/compare';
import { fusions } from '@zerospot/cpp-interpreter';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import {
  type Disassembly,
  TemplateInterpreter,
  type TemplateInterpreterOptions,
  TosState,
  whyUnavailable,
} from '@zerospot/template-interpreter';
import switchCases from 'embedded:switch-cases';

/** The members of a numeric enum. */
function membersOf<Member>(enumeration: Record<string, Member | string>): Member[] {
  return Object.values(enumeration).filter((member) => typeof member !== 'string') as Member[];
}

function templatesOf(
  disassembly: Disassembly | undefined,
  bytecode: Bytecode,
): BytecodeImplementation['templates'] {
  const codelet = disassembly?.codelets.find(({ bytecodes }) => bytecodes?.includes(bytecode));
  if (!disassembly || !codelet) return [];
  return membersOf<TosState>(TosState).map((state) => {
    const lines = disassembly.template(bytecode, state);
    // The entry of a rare state is shared: it spills, and dispatches the same bytecode again.
    const spills = lines[0].offset < codelet.start || lines[0].offset >= codelet.end;
    const body = spills ? disassembly.template(bytecode, TosState.vtos) : lines;
    const exit = body.find(({ dispatchesIn }) => dispatchesIn !== undefined)?.dispatchesIn;
    return {
      entryState: TosState[state],
      exitState: exit === undefined ? undefined : TosState[exit],
      spills,
      lines: lines.map(({ offset, text, comments }) => ({ offset, text, comments })),
    };
  });
}

/** For each Bytecode, the switch interpreter's source and the template interpreter's machine code. */
export async function describeImplementations(
  options: TemplateInterpreterOptions,
): Promise<BytecodeImplementation[]> {
  const interpreter = whyUnavailable() ? undefined : new TemplateInterpreter(new Arena(), options);
  const disassembly = await interpreter?.disassemble();
  interpreter?.dispose();
  const plain = membersOf<Bytecode>(Bytecode).map((bytecode) => ({
    name: Bytecode[bytecode],
    bytecode,
    parts: [[bytecode]],
  }));
  // A fused form is made from the cases of its parts.
  return [...plain, ...fusions].map(({ name, bytecode, parts }) => ({
    name,
    cases: parts
      .flatMap(([first]) => switchCases.filter(({ labels }) => labels.includes(Bytecode[first])))
      .flatMap(({ excerpts }) => excerpts),
    templates: templatesOf(disassembly, bytecode),
  }));
}

/** The text of `-XX:+PrintInterpreter`. The switch interpreter has no codelets but its cases. */
export async function printInterpreter(interpreter: AbstractInterpreter): Promise<string> {
  if (interpreter instanceof TemplateInterpreter) return `${await interpreter.disassemble()}\n`;
  return switchCases
    .map(({ excerpts: [{ file, line, text }] }) => `${file}:${line}\n${text}\n\n`)
    .join('');
}
