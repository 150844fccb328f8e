import { dirname } from 'node:path';
import { runInNewContext } from 'node:vm';
import type * as Tree from 'acorn';
import { parse } from 'acorn';
import { build, type Plugin } from 'esbuild';
import { compile } from 'watr';
import { Emitter } from './emitter.js';
import {
  calleeOf,
  groupsOf,
  isMemory,
  nameOf,
  parameterName,
  type Source,
  statementsOf,
  Translator,
} from './translator.js';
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

/** The functions that stay JavaScript, with the number of their arguments besides the arena. */
const IMPORTS = { entryOf: 1, isHandled: 1, computeRare: 2, enterMath: 2, enterFallback: 2 };

/** Makes WebAssembly of the frame manager, and in it one function of the loop, with a case for each fused form. */
export const dispatchLoop: Plugin = {
  name: 'dispatch-loop',
  setup({ onLoad }) {
    onLoad({ filter: /cpp-interpreter.src.frame-manager\.ts$/ }, async ({ path }) => ({
      contents: wrapLoop(buildLoop(...(await readLoop(dirname(path))))),
    }));
  },
};

/** The frame manager and all that it imports as one JavaScript module, in which every enum member is a number. */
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
  const text = await bundle(`export * from './frame-manager.js'`);
  // esbuild numbers the variables that hide others, and these are known by their names.
  return [text.replace(/\b(arena|[iuf](?:8|16|32|64))\d+\b/g, '$1'), facts];
}

/** Translates `manageFrames`, with all that it calls, to a module in WebAssembly's text format. */
export function buildLoop(text: string, facts: Facts): string {
  const functions = new Map<string, Tree.Function>();
  for (const node of parse(text, { ecmaVersion: 'latest', sourceType: 'module' }).body) {
    if (node.type === 'FunctionDeclaration') functions.set(node.id.name, node);
    for (const { id, init } of node.type === 'VariableDeclaration' ? node.declarations : []) {
      if (init?.type === 'ArrowFunctionExpression') functions.set(nameOf(id), init);
    }
  }
  const givesUp = (name: string): boolean =>
    calleeOf(
      (statementsOf(functions.get(name)!.body)[0] as Tree.ExpressionStatement).expression,
    ) === 'undoPops';
  // continuations.ts holds nothing else, and they lie in the bundle in its order.
  const all = [...functions.keys()];
  const labels = all.slice(all.indexOf('lookCloser'), all.indexOf('next') + 1);
  const constants = {};
  runInNewContext(text.replace(/^export [^]*/m, ''), constants);
  const givingUp = new Set(labels.filter(givesUp));
  const source: Source = { ...facts, text, functions, constants, givingUp };

  const translated = new Map([['interpret', loopOf(labels, source, facts)]]);
  const translate = (name: string): void => {
    if (translated.has(name) || name in IMPORTS) return;
    translated.set(name, functionOf(name, source));
    for (const [, callee] of translated.get(name)!.matchAll(/\(call \$(\S+)/g)) translate(callee);
  };
  translate('manageFrames');
  const imports = Object.entries(IMPORTS).map(
    ([name, count]) =>
      `(import "world" "${name}" (func $${name} (param${' i32'.repeat(count)}) (result i32)))`,
  );
  return `(module
    (import "world" "memory" (memory 1 32768 shared))
    ${[...imports, ...translated.values()].join('\n')}
    (export "manageFrames" (func $manageFrames)))`;
}

/** The JavaScript that stands in for frame-manager.ts. */
export function wrapLoop(text: string): string {
  return `import { computeRare } from './rare-arithmetic.js';
    import { enterFallback, enterMath } from './rare-entries.js';
    let module;
    export function createFrameManager(arena, customs) {
      const world = {
        ...customs,
        memory: arena.memory,
        computeRare: (opcode, sp) => computeRare(arena, opcode, sp),
        enterMath: (kind, end) => enterMath(arena, kind, end),
        enterFallback: (thread, kind) => enterFallback(arena, thread, kind),
      };
      module ??= new WebAssembly.Module(new Uint8Array([${compile(text)}]));
      return new WebAssembly.Instance(module, { world }).exports.manageFrames;
    }`;
}

function functionOf(name: string, source: Source): string {
  if (!source.functions.has(name)) throw new Error(`cannot build a call of ${name}`);
  const { params, body } = source.functions.get(name)!;
  const parameters = params.filter((each) => !isMemory(each)).map(parameterName);
  const scope = new Map(parameters.map((each) => [each, wat.get(`$${each}`)]));
  const out = new Emitter();
  const translator = new Translator(source, out, 'function');
  if (body.type === 'BlockStatement') translator.statements(body.body, scope);
  else translator.result(body, scope);
  return wat.func(name, parameters, out.lines.flat().join('\n'));
}

/** `interpret`, with each continuation after the end of a block that has its name as a label. */
function loopOf(labels: readonly string[], source: Source, facts: Facts): string {
  const { functions, givingUp } = source;
  const bodyOf = (name: string): Tree.Statement[] => statementsOf(functions.get(name)!.body);
  const copy = (nodes: Tree.Statement[], scope?: Map<string, string>): string => {
    const out = new Emitter();
    new Translator(source, out, 'loop').statements(nodes, scope);
    out.settle();
    return out.lines.flat().join('\n');
  };

  let loop = casesOf(bodyOf('execute')[0] as Tree.SwitchStatement, source, facts);
  for (const label of labels) {
    const names = functions.get(label)!.params.map(nameOf);
    const scope = new Map(names.map((name) => [name, wat.get(`$${label}.${name}`)]));
    loop = `block $${label}\n${loop}\nend\n${copy(bodyOf(label).slice(givingUp.has(label) ? 1 : 0), scope)}`;
  }

  const code = `${copy(bodyOf('interpret').slice(0, -1))}\nloop $dispatch\n${loop}\nend`;
  return wat.func('interpret', functions.get('interpret')!.params.map(nameOf), code);
}

/** The switch's own cases, and then each fused form: the cases of its parts, one after the other. */
function casesOf(dispatch: Tree.SwitchStatement, source: Source, facts: Facts): string {
  const join = (name: string, parts: Tree.Statement[][]): string => {
    const out = new Emitter();
    const translator = new Translator(source, out, parts.length > 1 ? 'fused form' : 'loop');
    try {
      for (const part of parts.slice(0, -1)) {
        translator.statements(part.slice(0, -1));
        if (out.hasMoved || part.at(-1)!.type !== 'BreakStatement')
          throw new Error('a call, a branch or a return can only come last');
        out.behind.bcp += facts.instructionUnits;
      }
      translator.statements(parts.at(-1)!);
    } catch (cause) {
      throw new Error(`In the case of ${name}: ${(cause as Error).message}`, { cause });
    }
    return `(; case ${name} ;)\n${out.lines.flat().join('\n')}`;
  };

  const groups = groupsOf(dispatch);
  const cases = groups.map(([keys, body]): wat.Case => [
    keys,
    join(facts.names[keys[0]] ?? 'rest', [body]),
  ]);
  for (const { name, bytecode, parts } of facts.fusions) {
    const bodies = parts.map((part) => {
      const group = groups.find(([keys]) => part.every((each) => keys.includes(each)));
      if (group) return group[1];
      throw new Error(`Each part of ${name} must name one case of the switch`);
    });
    cases.push([[bytecode], join(name, bodies)]);
  }
  return wat.jumpTable(wat.get('$opcode'), cases);
}
