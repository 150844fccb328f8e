import { fusions } from '@zerospot/interpreter';
import type { Bytecode } from '@zerospot/interpreter/constants';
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

/** For each Bytecode, the Templates that it runs in turn: one, or several if it is fused. */
export type TemplateTable = ReadonlyMap<Bytecode, readonly Template[]>;

export function createTemplateTable(): TemplateTable {
  const table = new Map<Bytecode, readonly Template[]>();
  const define: Define = (bytecode, from, to, generate) => {
    table.set(bytecode, [{ from, to, generate }]);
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

  // The Bytecodes of one part all do the same, so the first may stand for the rest.
  for (const { bytecode, parts } of fusions) {
    table.set(
      bytecode,
      parts.map((part) => table.get(part[0])![0]),
    );
  }
  return table;
}
