import { dirname } from 'node:path';
import type * as Tree from 'acorn';
import { parse } from 'acorn';
import { build, type Plugin } from 'esbuild';
import { compile } from 'watr';
import { Emitter } from './emitter.js';
import { calleeOf, groupsOf, Inliner, nameOf, type Source, statementsOf } from './inliner.js';
import * as wat from './wat.js';

/** What the build needs to know of the interpreter, besides the text of its loop. */
export interface Facts {
  readonly fusions: readonly { name: string; bytecode: number; parts: number[][] }[];
  readonly names: Readonly<Record<number, string>>;
  readonly instructionUnits: number;
  readonly proceed: number;
}

const FACTS = `
  import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
  import { Message } from './messages.js';
  export { fusions } from './fusions.js';
  export const names = Bytecode, proceed = Message.proceed;
  export const instructionUnits = Instruction.units;`;

/** Makes one WebAssembly function of the loop, with a case for each fused form. */
export const dispatchLoop: Plugin = {
  name: 'dispatch-loop',
  setup({ onLoad }) {
    onLoad({ filter: /cpp-interpreter.src.bytecode-interpreter\.ts$/ }, async ({ path }) => ({
      contents: wrapLoop(buildLoop(...(await readLoop(dirname(path))))),
    }));
  },
};

/** The loop's files as one JavaScript module, in which every enum member is a number. */
export async function readLoop(folder: string): Promise<[text: string, facts: Facts]> {
  const bundle = async (contents: string): Promise<string> => {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: folder, loader: 'ts' },
      bundle: true,
      format: 'esm',
      conditions: ['source'],
      write: false,
    });
    return outputFiles[0].text;
  };
  const facts = await import(`data:text/javascript,${encodeURIComponent(await bundle(FACTS))}`);
  return [await bundle(`export * from './bytecode-interpreter.js'`), facts];
}

/** Translates `interpret`, with all that it calls, to a module in WebAssembly's text format. */
export function buildLoop(text: string, facts: Facts): string {
  const functions = new Map<string, Tree.Function>();
  for (const node of parse(text, { ecmaVersion: 'latest', sourceType: 'module' }).body) {
    if (node.type === 'FunctionDeclaration') functions.set(node.id.name, node);
    for (const { id, init } of node.type === 'VariableDeclaration' ? node.declarations : []) {
      if (init?.type === 'ArrowFunctionExpression') functions.set(nameOf(id), init);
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

  let loop = casesOf(bodyOf('execute')[0] as Tree.SwitchStatement, source, facts);
  for (const label of labels) {
    const names = functions.get(label)!.params.map(nameOf);
    const scope = new Map(names.map((name) => [name, wat.get(`$${label}.${name}`)]));
    loop = `block $${label}\n${loop}\nend\n${copy(bodyOf(label).slice(givesUp(label) ? 1 : 0), scope)}`;
  }

  const made = bodyOf('createBytecodeInterpreter').at(-1) as Tree.ReturnStatement;
  const { params, body } = made.argument as Tree.FunctionExpression;
  const code = `${copy(body.body.slice(1, -1))}
    loop $dispatch
      ${loop}
    end unreachable`;
  const locals = new Set(code.match(/(?<=local\.set )[$\w.]+/g));
  return `(module
    (import "world" "memory" (memory 1 32768 shared))
    (import "world" "entryOf" (func $entryOf (param i32) (result i32)))
    (import "world" "isHandled" (func $isHandled (param i32) (result i32)))
    (func $interpret (export "interpret")
      ${params.map((each) => `(param $${nameOf(each)} i32)`).join(' ')} (result i32)
      ${Array.from(locals, (name) => `(local ${name} ${wat.typeOf(name)})`).join(' ')}
      ${code}))`;
}

/** The JavaScript that stands in for bytecode-interpreter.ts. */
export function wrapLoop(text: string): string {
  return `let module;
    export function createBytecodeInterpreter({ memory }, customs) {
      module ??= new WebAssembly.Module(new Uint8Array([${compile(text)}]));
      return new WebAssembly.Instance(module, { world: { memory, ...customs } }).exports.interpret;
    }`;
}

/** The switch's own cases, and then each fused form: the cases of its parts, one after the other. */
function casesOf(dispatch: Tree.SwitchStatement, source: Source, facts: Facts): string {
  const join = (name: string, parts: Tree.Statement[][]): string => {
    const out = new Emitter();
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
    return `(; case ${name} ;)\n${out.lines.flat().join('\n')}`;
  };

  const groups = groupsOf(dispatch);
  const [, rest] = groups.pop()!;
  const cases = groups.map(([keys, body]): wat.Case => [keys, join(facts.names[keys[0]], [body])]);
  for (const { name, bytecode, parts } of facts.fusions) {
    const bodies = parts.map((part) => {
      const group = groups.find(([keys]) => part.every((each) => keys.includes(each)));
      if (group) return group[1];
      throw new Error(`Each part of ${name} must name one case of the switch`);
    });
    cases.push([[bytecode], join(name, bodies)]);
  }
  return wat.jumpTable(wat.get('$opcode'), cases, join('rest', [rest]));
}
