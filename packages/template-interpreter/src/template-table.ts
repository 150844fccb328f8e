import { bytecodeTraits, type Fusion } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import { Form } from './image-layout.js';
import { expressionPatterns } from './sequences/expressions.js';
import { frequentPatterns } from './sequences/frequent.js';
import { expand } from './sequences/pattern.js';
import type { Define, Template } from './template.js';
import { defineArithmetic } from './templates/arithmetic.js';
import { defineArrays } from './templates/arrays.js';
import { defineBranches } from './templates/branches.js';
import { defineCalls } from './templates/calls.js';
import { defineConversions } from './templates/conversions.js';
import { defineFields } from './templates/fields.js';
import { defineLoadsAndStores } from './templates/loads-and-stores.js';
import { defineMonitors } from './templates/monitors.js';
import { defineObjects } from './templates/objects.js';
import { defineReturns } from './templates/returns.js';
import { defineStackShuffles } from './templates/stack-shuffles.js';
import { tosStates } from './tos-state.js';

/** The Templates that one codelet runs in turn: one, or several if it is fused. */
export interface FormDefinition {
  readonly form: number;
  readonly name: string;
  /** The Bytecodes that it serves, of which a sequence of this backend's own has none. */
  readonly bytecodes: Bytecode[];
  readonly templates: readonly Template[];
}

export interface TemplateTable {
  /** The Template of every Bytecode. */
  readonly bytecodes: ReadonlyMap<Bytecode, Template>;
  readonly forms: readonly FormDefinition[];
}

/**
 * Changes the built-in templates. `define` replaces or adds one. `table` has them all, so that a new
 * template can wrap the old one, or a teacher can delete one for a student to add.
 */
export type TemplateChanges = (define: Define, table: Map<Bytecode, Template>) => void;

function definerOf(table: Map<Bytecode, Template>): Define {
  return (bytecodes, from, to, generate) => {
    const template = { from, to, generate };
    for (const bytecode of [bytecodes].flat()) table.set(bytecode, template);
  };
}

function builtInTemplates(): Map<Bytecode, Template> {
  const table = new Map<Bytecode, Template>();
  const define = definerOf(table);
  defineLoadsAndStores(define);
  defineStackShuffles(define);
  defineArithmetic(define);
  defineConversions(define);
  defineBranches(define);
  defineArrays(define);
  defineFields(define);
  defineObjects(define);
  defineMonitors(define);
  defineCalls(define);
  defineReturns(define);
  return table;
}

/** Throws unless the table has a Template for each Bytecode, and nothing else. */
function check(table: ReadonlyMap<Bytecode, Template>): void {
  const missing = bytecodeTraits.flatMap((_, bytecode) =>
    table.has(bytecode) ? [] : Bytecode[bytecode],
  );
  if (missing.length > 0) throw new Error(`there is no template for ${missing.join(', ')}`);
  for (const [bytecode, { from, to, generate }] of table) {
    if (typeof bytecode !== 'number' || !bytecodeTraits[bytecode]) {
      throw new RangeError(
        `a template is defined for ${JSON.stringify(bytecode)}, which is not a Bytecode`,
      );
    }
    const isState = (state: Template['to']): boolean =>
      [...tosStates, 'any'].some((each) => each === state);
    if (!isState(from) || !(isState(to) || to === 'jumps') || typeof generate !== 'function') {
      throw new TypeError(
        `the template of ${Bytecode[bytecode]} needs two TosStates and a function`,
      );
    }
  }
}

/** The Templates that `changes` replaces. */
export function changedTemplates(changes: TemplateChanges): [Bytecode, Template][] {
  const builtIn = builtInTemplates();
  const table = new Map(builtIn);
  changes(definerOf(table), table);
  check(table);
  return [...table].filter(([bytecode, template]) => template !== builtIn.get(bytecode));
}

export function createTemplateTable(): TemplateTable {
  const bytecodes = builtInTemplates();
  check(bytecodes);
  const firstWith = new Map<Template, Bytecode>();
  for (const [bytecode, template] of [...bytecodes].reverse()) firstWith.set(template, bytecode);

  const forms = new Map<string, FormDefinition>();
  let nextSequence: number = Form.firstSequence;
  const add = (sequence: readonly Bytecode[], bytecode?: Bytecode): void => {
    const templates = sequence.map((part) => bytecodes.get(part)!);
    const name = templates.map((template) => Bytecode[firstWith.get(template)!]).join(' ');
    if (!forms.has(name)) {
      const form = bytecode === undefined ? nextSequence++ : Form.firstBytecode + bytecode;
      if (form === Form.limit) throw new RangeError('there are too many fused sequences');
      forms.set(name, { form, name, bytecodes: [], templates });
    }
    if (bytecode !== undefined) forms.get(name)!.bytecodes.push(bytecode);
  };
  for (const bytecode of bytecodes.keys()) add([bytecode], bytecode);
  for (const sequence of [...frequentPatterns(), ...expressionPatterns()].flatMap(expand))
    add(sequence);
  return { bytecodes, forms: [...forms.values()] };
}

/** The template interpreter's fused forms, each under the name of its codelet. */
export function fusedSequences(): Fusion[] {
  const { forms } = createTemplateTable();
  const alone = forms.filter(({ templates }) => templates.length === 1);
  const served = new Map(alone.map(({ templates, bytecodes }) => [templates[0], bytecodes]));
  return forms
    .filter(({ templates }) => templates.length > 1)
    .map(({ name, templates }) => ({ name, parts: templates.map((each) => served.get(each)!) }));
}
