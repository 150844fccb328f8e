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

/** The Templates that one codelet runs in turn: one, or several if it is fused. */
export interface FormDefinition {
  readonly form: number;
  readonly name: string;
  /** The Bytecodes that it serves, of which a sequence of this backend's own has none. */
  readonly bytecodes: Bytecode[];
  readonly templates: readonly Template[];
}

export interface TemplateTable {
  /** The Template of every Bytecode that is not fused. */
  readonly bytecodes: ReadonlyMap<Bytecode, Template>;
  readonly forms: readonly FormDefinition[];
}

function defineTemplates(): Map<Bytecode, Template> {
  const table = new Map<Bytecode, Template>();
  const define: Define = (bytecodes, from, to, generate) => {
    const template = { from, to, generate };
    for (const bytecode of [bytecodes].flat()) table.set(bytecode, template);
  };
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

export function createTemplateTable(): TemplateTable {
  const bytecodes = defineTemplates();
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
