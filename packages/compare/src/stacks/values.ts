import type { Address, Ref } from '@zerospot/arena';
import { javaTypeName } from '@zerospot/classfile';
import { klassOfSuspect, type Vm } from '@zerospot/runtime';
import { SlotKind } from '@zerospot/verifier/constants';

const SHOWN_CHARACTERS = 32;

export const hex = (address: Address): string => `0x${(address >>> 0).toString(16)}`;

const withoutPackage = (name: string): string => name.replace(/^[^/]*\./, '');

/** `null`, `"text"`, `int[3] @0x2a0` or `HashMap @0x2a0`. */
export function describeReference(vm: Vm, ref: Ref): string {
  if (ref === 0) return 'null';
  const klass = klassOfSuspect(vm, ref);
  if (!klass) return `no object @${hex(ref)}`;
  const { objects, strings } = vm;
  let text = withoutPackage(klass.isArray ? javaTypeName(klass.descriptor) : klass.externalName);
  if (klass.isArray) {
    text = text.replace('[]', `[${objects.length(ref)}]`);
  } else if (klass.name === 'java/lang/Class') {
    text = `${withoutPackage(objects.klassOfMirror(ref).externalName)}.class`;
  } else if (klass.name === 'java/lang/String' && vm.library.stringValue.get(vm, ref) !== 0) {
    const string = strings.read(ref);
    const isLong = string.length > SHOWN_CHARACTERS;
    text = JSON.stringify(isLong ? `${string.slice(0, SHOWN_CHARACTERS)}…` : string);
  }
  return `${text} @${hex(ref)}`;
}

function describeFloating(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? value.toFixed(1) : String(value);
}

/** The shortest decimal that is this float. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9 && value !== 0; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return shorter;
  }
  return value;
}

/** The value of a kind that `units` holds at `index`, which is even for a long or double. */
export function describeValue(vm: Vm, kind: SlotKind, units: Int32Array, index: number): string {
  const bits = new DataView(units.buffer, units.byteOffset + index * 4);
  switch (kind) {
    case SlotKind.int:
      return String(units[index]);
    case SlotKind.long:
      return String(bits.getBigInt64(0, true));
    case SlotKind.float:
      return describeFloating(shortestFloat(bits.getFloat32(0, true)));
    case SlotKind.double:
      return describeFloating(bits.getFloat64(0, true));
    case SlotKind.reference:
      return describeReference(vm, units[index]);
    case SlotKind.returnAddress:
      return hex(units[index]);
    default:
      return '';
  }
}
