import { Arena } from '@zerospot/arena';
import { type Both, type BytecodeImplementation, type Report, standsFor } from '@zerospot/compare';
import { fusions } from '@zerospot/cpp-interpreter';
import type { AbstractInterpreter, Fusion } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import {
  type Disassembly,
  fusedSequences,
  TemplateInterpreter,
  type TemplateInterpreterOptions,
  TosState,
} from '@zerospot/template-interpreter';
import switchCases from 'embedded:switch-cases';
import { CommandLineError } from '../launcher/index.js';

/** The members of a numeric enum. */
function membersOf<Member>(enumeration: Record<string, Member | string>): Member[] {
  return Object.values(enumeration).filter((member) => typeof member !== 'string') as Member[];
}

function templatesOf(
  disassembly: Disassembly,
  bytecode: Bytecode | string,
): BytecodeImplementation['templates'] {
  const codelet = disassembly.codeletOf(bytecode);
  if (!codelet) return [];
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

/** The fused forms of the template interpreter, and of the switch. */
export function builtInFusions(): Both<readonly Fusion[]> {
  return [fusedSequences(), fusions];
}

/**
 * For each Bytecode, the switch interpreter's source and the template interpreter's machine code.
 *
 * @param sequenceNames The template interpreter's fused forms that are wanted too.
 */
export async function describeImplementations(
  options: TemplateInterpreterOptions,
  sequenceNames: Iterable<string>,
): Promise<Required<Pick<Report, 'implementations' | 'sequences'>>> {
  const interpreter = new TemplateInterpreter(new Arena(), options);
  const disassembly = await interpreter.disassemble();
  interpreter.dispose();
  const plain = membersOf<Bytecode>(Bytecode).map((bytecode) => ({
    name: Bytecode[bytecode],
    bytecode,
    parts: [[bytecode]],
  }));
  // A fused form is made from the cases of its parts.
  const implementations = [...plain, ...fusions].map(({ name, bytecode, parts }) => ({
    name,
    cases: parts
      .flatMap(([first]) => switchCases.filter(({ labels }) => labels.includes(Bytecode[first])))
      .flatMap(({ excerpts }) => excerpts),
    templates: templatesOf(disassembly, bytecode),
  }));
  const sequences = Array.from(sequenceNames, (name) => ({
    name,
    cases: [],
    templates: templatesOf(disassembly, name),
  }));
  return { implementations, sequences };
}

/** The Bytecodes that some names, with commas between them, stand for. */
function bytecodesNamed(names: string): Bytecode[] {
  return names.split(',').flatMap((name) => {
    const found = membersOf<Bytecode>(Bytecode).filter((each) => standsFor(name, Bytecode[each]));
    if (found.length > 0) return found;
    throw new CommandLineError(
      `Error: PrintInterpreterFilter takes bytecodes, as in iadd,getfield, and '${name}' is none`,
    );
  });
}

/**
 * The text of `-XX:+PrintInterpreter`: all of it, or that of the bytecodes in `names`. The switch
 * interpreter has no codelets but its cases.
 */
export async function printInterpreter(
  interpreter: AbstractInterpreter,
  names: string | undefined,
): Promise<string> {
  const wanted = names === undefined ? undefined : bytecodesNamed(names);
  if (interpreter instanceof TemplateInterpreter) {
    const disassembly = await interpreter.disassemble();
    const codelets = wanted && [...new Set(wanted.map((each) => disassembly.codeletOf(each)!))];
    return `${disassembly.toString(codelets)}\n`;
  }
  return switchCases
    .filter(({ labels }) => wanted?.some((each) => labels.includes(Bytecode[each])) ?? true)
    .map(({ excerpts: [{ file, line, text }] }) => `${file}:${line}\n${text}\n\n`)
    .join('');
}
