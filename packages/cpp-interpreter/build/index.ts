import { dirname } from 'node:path';
import type * as Tree from 'acorn';
import { parse } from 'acorn';
import { build, type Plugin } from 'esbuild';
import { Emitter } from './emitter.js';
import { calleeOf, Inliner, nameOf, type Source, statementsOf } from './inliner.js';

/** What the build needs to know of the interpreter, besides the text of its loop. */
export interface Facts {
  readonly fusions: readonly { name: string; bytecode: number; parts: number[][] }[];
  readonly names: Readonly<Record<number, string>>;
  readonly instructionUnits: number;
  readonly offsetOfB: number;
  readonly proceed: number;
}

const FACTS = `
  import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
  import { Message } from './messages.js';
  export { fusions } from './fusions.js';
  export const names = Bytecode, proceed = Message.proceed;
  export const instructionUnits = Instruction.units, offsetOfB = Instruction.b;`;

/** Makes one function of the loop, for V8's sake, with a case for each fused form. */
export const dispatchLoop: Plugin = {
  name: 'dispatch-loop',
  setup({ onLoad }) {
    onLoad({ filter: /cpp-interpreter.src.bytecode-interpreter\.ts$/ }, async ({ path }) => ({
      contents: buildLoop(...(await readLoop(dirname(path)))),
    }));
  },
};

/** The loop's three files as one JavaScript module, in which every enum member is a number. */
export async function readLoop(folder: string): Promise<[text: string, facts: Facts]> {
  const bundle = async (contents: string): Promise<string> => {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: folder, loader: 'ts' },
      bundle: true,
      format: 'esm',
      conditions: ['source'],
      external: ['./notice.js'],
      write: false,
    });
    return outputFiles[0].text;
  };
  const facts = await import(`data:text/javascript,${encodeURIComponent(await bundle(FACTS))}`);
  return [await bundle(`export * from './bytecode-interpreter.js'`), facts];
}

/** Gives the module back with a new body for `interpret`. The functions that it inlines go unused. */
export function buildLoop(text: string, facts: Facts): string {
  const functions = new Map<string, Tree.Function>();
  const registers: string[] = [];
  for (const node of parse(text, { ecmaVersion: 'latest', sourceType: 'module' }).body) {
    if (node.type === 'FunctionDeclaration') functions.set(node.id.name, node);
    for (const { id, init } of node.type === 'VariableDeclaration' ? node.declarations : []) {
      if (!init) registers.push(nameOf(id));
      else if (init.type === 'ArrowFunctionExpression') functions.set(nameOf(id), init);
    }
  }
  const bodyOf = (name: string): Tree.Statement[] => statementsOf(functions.get(name)!.body);
  const givesUp = (name: string): boolean =>
    calleeOf((bodyOf(name)[0] as Tree.ExpressionStatement).expression) === 'undoPops';
  // continuations.ts holds nothing else, and they lie in the bundle in its order.
  const all = [...functions.keys()];
  const labels = all.slice(all.indexOf('lookCloser'), all.indexOf('next') + 1);
  const source: Source = { ...facts, text, functions, givingUp: new Set(labels.filter(givesUp)) };
  const copy = (nodes: Tree.Statement[], scope?: Map<string, string>): string => {
    const out = new Emitter();
    new Inliner(source, out).statements(nodes, scope);
    out.settle();
    return out.lines.flat().join('\n');
  };

  const dispatch = bodyOf('execute')[0] as Tree.SwitchStatement;
  let loop = `switch (opcode) {\n${casesOf(dispatch, source, facts)}\n}`;
  for (const label of labels) {
    const names = functions.get(label)!.params.map(nameOf);
    const scope = new Map(names.map((name) => [name, `${label}$${name}`]));
    loop = `${label}: {\n${loop}\n}\n{\n${copy(bodyOf(label).slice(givesUp(label) ? 1 : 0), scope)}\n}`;
  }

  const made = bodyOf('createBytecodeInterpreter').at(-1) as Tree.ReturnStatement;
  const { body } = made.argument as Tree.FunctionExpression;
  const start = copy(body.body.slice(0, -1));
  const variables = new Set([...registers, ...(start + loop).match(/\w*\$\w+/g)!]);
  return `${text.slice(0, body.start)}{
    let ${[...variables].join(', ')};
    ${start}
    for (;;) {
      const b = i32[bcp + ${facts.offsetOfB}];
      ${loop}
    }
  }${text.slice(body.end)}`;
}

/** The switch's own cases, and then each fused form: the cases of its parts, one after the other. */
function casesOf({ cases }: Tree.SwitchStatement, source: Source, facts: Facts): string {
  const bodies = new Map<number, Tree.Statement[]>();
  const join = (name: string, parts: Tree.Statement[][]): string => {
    const out = new Emitter(facts.offsetOfB);
    const inliner = new Inliner(source, out, parts.length > 1);
    try {
      for (const part of parts.slice(0, -1)) {
        inliner.statements(part.slice(0, -1));
        if (out.hasMoved || part.at(-1)!.type !== 'BreakStatement')
          throw new Error('a call, a branch or a return can only come last');
        out.behind.bcp += facts.instructionUnits;
      }
      inliner.statements(parts.at(-1)!);
    } catch (cause) {
      throw new Error(`In the case of ${name}: ${(cause as Error).message}`, { cause });
    }
    return `/* case ${name} */ {\n${out.lines.flat().join('\n')}\n}`;
  };

  let group: number[] = [];
  const plain = cases.map(({ test, consequent }) => {
    const bytecode = (test as Tree.Literal | null)?.value as number;
    const [label, name] = test
      ? [`case ${bytecode}:`, facts.names[bytecode]]
      : ['default:', 'rest'];
    group.push(bytecode);
    if (consequent.length === 0) return `${label} /* case ${name} */`;
    const body = consequent.flatMap(statementsOf);
    for (const each of group) bodies.set(each, body);
    group = [];
    return `${label} ${join(name, [body])}`;
  });
  const fused = facts.fusions.map(({ name, bytecode, parts }) => {
    const shared = parts.map((part) => {
      const body = bodies.get(part[0]);
      if (body && part.every((each) => bodies.get(each) === body)) return body;
      throw new Error(`Each part of ${name} must name one case of the switch`);
    });
    return `case ${bytecode}: ${join(name, shared)}`;
  });
  return [...plain, ...fused].join('\n');
}
