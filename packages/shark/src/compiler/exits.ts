/** Describes each exit to the runner, and writes the code that saves its values. */
import type { Address } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { ExitField, Location, SpillField } from '../records.js';
import type { ModuleBuilder } from '../wasm/module-builder.js';
import { isWide, storeOf, Type, Wasm } from '../wasm/opcodes.js';
import { isSmallConstant, resolve } from './dead-code.js';
import type { Exit, FrameState, Node, Slot } from './ir.js';

const unitsOf = (type: Type): number => (isWide(type) ? 2 : 1);

/** The ExitFields, and the ScopeFields after them. */
export function describeExit({ reason, profile, state, values }: Exit, nmethod: Address): number[] {
  const locations = new Map<Node, number>();
  let units: number = SpillField.values;
  for (const value of values!) {
    locations.set(
      value,
      (units << Location.shift) | (isWide(value.type) ? Location.long : Location.int),
    );
    units += unitsOf(value.type);
  }
  const record = [nmethod, reason, profile, units, 0];
  const locate = (slot: Slot): void => {
    const value = slot && resolve(slot);
    record.push(
      value ? (isSmallConstant(value) ? value.int! << Location.shift : locations.get(value)!) : 0,
    );
  };
  const describe = ({ caller, method, bcp, locals, monitors, operands }: FrameState): void => {
    if (caller) describe(caller);
    record[ExitField.scopeCount]++;
    record.push(method, bcp, locals.length, monitors.length, operands.length);
    for (const slots of [locals, monitors, operands]) for (const slot of slots) locate(slot);
  };
  describe(state);
  return record;
}

/**
 * The index of a function that takes an exit's record, the Fuel and values of these types, appends
 * them to the unused end of the ZeroStack, and gives the Fuel that says so.
 */
export function saveFunction(module: ModuleBuilder, types: readonly Type[]): number {
  const name = `save_${types.map((type) => (isWide(type) ? 'l' : 'i')).join('')}`;
  return module.sharedFunction(name, () => {
    const parameters = [Type.i32, Type.i32, ...types.map(bitsOf)];
    const code = module.addFunction(name, { parameters, results: [Type.i32] });
    const top = code.newLocal();
    code.thread().load(ThreadField.spillTop).set(top);
    let units = 0;
    parameters.forEach((type, index) => {
      code
        .get(top)
        .toBytes()
        .get(index)
        .access(storeOf(type), 4 * units);
      units += unitsOf(type);
    });
    return code.thread().get(top).with(Wasm.i32_add, units).store(ThreadField.spillTop).int(-1);
  });
}

/** The integer type of the same size. */
export function bitsOf(type: Type): Type {
  return isWide(type) ? Type.i64 : Type.i32;
}
