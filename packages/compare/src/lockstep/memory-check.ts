import { Buffer } from 'node:buffer';
import { type Address, objectSize, type Ref, type Region } from '@zerospot/arena';
import { ArrayField, KlassField, ObjectField } from '@zerospot/arena/constants';
import { type Field, type Klass, kindsOf, type Vm } from '@zerospot/runtime';
import type { Both, Difference } from '../model.js';
import { describeReference, describeValue, hex, klassOfSuspect } from '../stacks/values.js';

const CHUNK_UNITS = 1 << 16;
/** One wrong store may be copied far and wide before it is seen. The earliest is among these. */
const MAXIMUM_ADDRESSES = 1024;
/** The only units that a float's NaN, and a double's, has that are not 0, but for the sign. */
const QUIET_NANS = [0x7fc0_0000, 0x7ff8_0000];

/** Where objects and static fields lie. The rest is written only by the runtime, or holds garbage. */
function regionsOf({ arena, heap }: Vm): Region[] {
  return [{ start: arena.immortal.start, end: arena.immortal.top }, ...heap.usedRegions()];
}

export function comparedBytes(vm: Vm): number {
  return regionsOf(vm).reduce((bytes, { start, end }) => bytes + 4 * (end - start), 0);
}

/** Whether a unit differs by more than the sign of the NaN that arithmetic makes. */
export function differsAt([a, b]: Both<Vm>, address: Address): boolean {
  const unit = a.arena.i32[address];
  const changed = unit ^ b.arena.i32[address];
  return changed !== 0 && !(changed === 1 << 31 && QUIET_NANS.includes(unit & 0x7fff_ffff));
}

/** The units of the heap and of the static fields that differ. */
export function differingAddresses(vms: Both<Vm>): Address[] {
  const [a, b] = vms.map(({ arena }) => Buffer.from(arena.u8.buffer));
  const addresses: Address[] = [];
  for (const region of regionsOf(vms[0])) {
    for (let start = region.start; start < region.end; start += CHUNK_UNITS) {
      const end = Math.min(start + CHUNK_UNITS, region.end);
      if (a.compare(b, start * 4, end * 4, start * 4, end * 4) === 0) continue;
      for (let address = start; address < end; address++) {
        if (!differsAt(vms, address)) continue;
        if (addresses.push(address) === MAXIMUM_ADDRESSES) return addresses;
      }
    }
  }
  return addresses;
}

function fieldsOf(klass: Klass | undefined): Field[] {
  if (!klass) return [];
  return [...klass.fields.filter(({ isStatic }) => !isStatic), ...fieldsOf(klass.superclass)];
}

function fieldDifference(vms: Both<Vm>, holder: Ref, field: Field, what: string): Difference {
  const [kind] = kindsOf([field.type]);
  const [a, b] = vms.map((vm) => describeValue(vm, kind, vm.arena.i32, holder + field.offset));
  return { what, values: [a, b] };
}

function elementDifference(vms: Both<Vm>, array: Ref, klass: Klass, address: Address): Difference {
  const [leader, follower] = vms.map(({ arena }) => arena);
  let byte = address * 4;
  while (leader.u8[byte] === follower.u8[byte]) byte++;
  const shift = leader.i32[klass.address + KlassField.elementShift];
  const first = (array + ArrayField.elements) * 4;
  const index = (byte - first) >> shift;
  const at = first + (index << shift);
  const [kind] = kindsOf([klass.component!.type]);
  const [a, b] = vms.map((vm) => {
    const { i8, i16, u16, i32 } = vm.arena;
    if (shift >= 2) return describeValue(vm, kind, i32, at / 4);
    return String(shift === 0 ? i8[at] : (klass.name === '[C' ? u16 : i16)[at / 2]);
  });
  return { what: `element ${index} of ${describeReference(vms[0], array)}`, values: [a, b] };
}

/** Names a differing unit as a static field, or as part of one of `objects`, if it is either. */
export function describeAddress(vms: Both<Vm>, address: Address, objects: Ref[]): Difference {
  const [vm] = vms;
  const covers = (holder: Ref, { offset, type }: Field): boolean =>
    address >= holder + offset && address < holder + offset + kindsOf([type]).length;
  let what = `the unit at ${hex(address)}`;

  for (const object of objects) {
    const klass = klassOfSuspect(vm, object);
    if (!klass || address < object || address >= object + objectSize(vm.arena, object)) continue;
    if (klass.isArray && address >= object + ArrayField.elements) {
      return elementDifference(vms, object, klass, address);
    }
    const owner = describeReference(vm, object);
    const field = fieldsOf(klass).find((candidate) => covers(object, candidate));
    if (field) return fieldDifference(vms, object, field, `the field ${field.name} of ${owner}`);
    const isLock = address === object + ObjectField.lock;
    what = `${isLock ? 'the lock word' : `unit ${address - object}`} of ${owner}`;
  }
  for (const klass of address < vm.arena.immortal.top ? vm.klasses.all() : []) {
    const field = klass.fields.find((each) => each.isStatic && covers(klass.mirror, each));
    if (!field) continue;
    const name = `the static field ${field.holder.externalName}.${field.name}`;
    return fieldDifference(vms, field.holder.mirror, field, name);
  }
  return { what, values: [hex(vm.arena.i32[address]), hex(vms[1].arena.i32[address])] };
}
