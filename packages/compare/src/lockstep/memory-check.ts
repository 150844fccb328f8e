import { type Address, objectSize, type Ref, type Region } from '@zerospot/arena';
import { ArrayField, KlassField, ObjectField } from '@zerospot/arena/constants';
import { wordsOf } from '@zerospot/interpreter';
import { type Field, kindsOf, type Klass, klassOfSuspect, type Vm } from '@zerospot/runtime';
import type { Both, Difference } from '../model.js';
import { describeReference, describeValue, hex } from '../stacks/values.js';

/** One wrong store may be copied far and wide before it is seen. The earliest is among these. */
const MAXIMUM_ADDRESSES = 1024;

/** Where objects and static fields lie. The rest is written only by the runtime, or holds garbage. */
function regionsOf({ arena, heap }: Vm): Region[] {
  return [{ start: arena.immortal.start, end: arena.immortal.top }, ...heap.usedRegions()];
}

export function comparedBytes(vm: Vm): number {
  return regionsOf(vm).reduce((bytes, { start, end }) => bytes + 4 * (end - start), 0);
}

/** The object that a unit lies in, found by looking back for its header. 0 if there is none. */
function objectAround(vm: Vm, address: Address): Ref {
  const start = regionsOf(vm).find((each) => address >= each.start && address < each.end)?.start;
  for (let object = address & ~1; object >= (start ?? Infinity); object -= 2) {
    if (!klassOfSuspect(vm, object)) continue;
    // A mirror is followed by its class's statics.
    const isMirror = vm.objects.klassOf(object).name === 'java/lang/Class';
    return isMirror || address < object + objectSize(vm.arena, object) ? object : 0;
  }
  return 0;
}

/** A test of whether a unit differs, good until objects move. All NaNs count as one. */
export function differenceTest(vms: Both<Vm>): (address: Address) => boolean {
  const [{ arena }, follower] = vms;
  // Seeking it afresh for each element of an array would take quadratic time.
  let object = 0;
  return (address) => {
    if (arena.i32[address] === follower.arena.i32[address]) return false;
    if (!isNaN(arena.f32[address]) && !isNaN(arena.f64[address >> 1])) return true;
    const isInSame =
      object !== 0 && address >= object && address < object + objectSize(arena, object);
    if (!isInSame) object = objectAround(vms[0], address);
    return describeAddress(vms, address, object).values.some((value) => value !== 'NaN');
  };
}

/** A function of its own, so that it is optimised early and stays so. */
function nextDifference(a: Int32Array, b: Int32Array, start: Address, end: Address): Address {
  let address = start;
  while (address < end && a[address] === b[address]) address++;
  return address;
}

/** The units of the heap and of the static fields that differ. */
export function differingAddresses(vms: Both<Vm>): Address[] {
  const [a, b] = vms.map(({ arena }) => arena.i32);
  const differs = differenceTest(vms);
  const addresses: Address[] = [];
  for (const { start, end } of regionsOf(vms[0])) {
    for (
      let address = nextDifference(a, b, start, end);
      address < end;
      address = nextDifference(a, b, address + 1, end)
    ) {
      if (differs(address) && addresses.push(address) === MAXIMUM_ADDRESSES) return addresses;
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

/** Names a differing unit as a static field, or as part of the object that it lies in. */
export function describeAddress(
  vms: Both<Vm>,
  address: Address,
  object: Ref = objectAround(vms[0], address),
): Difference {
  const [vm] = vms;
  const values = [hex(vm.arena.i32[address]), hex(vms[1].arena.i32[address])] as const;
  if (object === 0) return { what: `the unit at ${hex(address)}`, values };
  const klass = vm.objects.klassOf(object);
  if (klass.isArray && address >= object + ArrayField.elements) {
    return elementDifference(vms, object, klass, address);
  }
  const owner = describeReference(vm, object);
  const isMirror = klass.name === 'java/lang/Class';
  const statics = isMirror ? vm.objects.klassOfMirror(object).fields : [];
  const field = [...fieldsOf(klass), ...statics.filter(({ isStatic }) => isStatic)].find(
    ({ offset, type }) => address >= object + offset && address < object + offset + wordsOf(type),
  );
  if (field) {
    const { isStatic, holder, name } = field;
    const what = isStatic
      ? `static field ${holder.externalName}.${name}`
      : `field ${name} of ${owner}`;
    return fieldDifference(vms, object, field, `the ${what}`);
  }
  const isLock = address === object + ObjectField.lock;
  return { what: `${isLock ? 'the lock word' : `unit ${address - object}`} of ${owner}`, values };
}
