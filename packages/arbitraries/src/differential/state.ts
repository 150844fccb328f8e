import { type Address, objectSize } from '@zerospot/arena';
import {
  ArrayField,
  BasicType,
  Card,
  MirrorField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { type Harness, type HarnessField } from '@zerospot/harness';
import { bciOf, wordsOf } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { SlotKind } from '@zerospot/verifier';
import type { InterpreterFrame } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import { show } from '../same.js';
import type { FrameMapCache } from './frame-map-cache.js';

/** Something that two harnesses disagree about, and what each has. */
export interface Difference {
  readonly what: string;
  readonly left: string;
  readonly right: string;
}

const THREAD_FIELDS: Readonly<Record<string, ThreadField>> = {
  'the callee': ThreadField.callee,
  'the budget': ThreadField.budget,
  'the top of the TLAB': ThreadField.tlabTop,
};

/** How many arguments a trap has. */
const ARGUMENTS: Partial<Record<Trap, number>> = {
  [Trap.selectorMiss]: 2,
  [Trap.athrow]: 1,
  [Trap.indexOutOfBounds]: 2,
  [Trap.negativeArraySize]: 1,
  [Trap.classCast]: 1,
  [Trap.arrayStore]: 1,
};

const SLOT_TYPES: Partial<Record<SlotKind, BasicType>> = {
  [SlotKind.int]: BasicType.int,
  [SlotKind.float]: BasicType.float,
  [SlotKind.long]: BasicType.long,
  [SlotKind.double]: BasicType.double,
  [SlotKind.reference]: BasicType.object,
  [SlotKind.returnAddress]: BasicType.int,
};

const KIND_NAMES = [
  'dead',
  'int',
  'float',
  'long',
  'double',
  'second half',
  'reference',
  'return address',
];

function read({ arena }: Harness, address: Address, type: BasicType): number | bigint {
  if (type === BasicType.long) return arena.i64[address >> 1];
  if (type === BasicType.double) return arena.f64[address >> 1];
  return type === BasicType.float ? arena.f32[address] : arena.i32[address];
}

/** NaNs are all the same, and 0 is not -0. */
export function differenceOf(what: string, left: unknown, right: unknown): Difference | undefined {
  return Object.is(left, right) ? undefined : { what, left: show(left), right: show(right) };
}

/**
 * Compares all that a program can see in two harnesses that were given the same classes. Their
 * addresses are the same for as long as they agree, so references compare as numbers.
 */
export class StateComparison {
  constructor(
    private readonly left: Harness,
    private readonly right: Harness,
    private readonly maps: FrameMapCache,
  ) {}

  /**
   * The first difference, when each has raised a trap that has not been served.
   * @param isWhole If false, only the thread and its top frame are compared.
   */
  at(leftTrap: Trap, rightTrap: Trap, isWhole: boolean): Difference | undefined {
    if (leftTrap !== rightTrap) return differenceOf('the trap', Trap[leftTrap], Trap[rightTrap]);
    const found = this.threads(leftTrap) ?? this.frames(leftTrap, isWhole);
    return found ?? (isWhole ? (this.statics() ?? this.objects() ?? this.cards()) : undefined);
  }

  private value(address: Address, type: BasicType, what: () => string): Difference | undefined {
    const [left, right] = [read(this.left, address, type), read(this.right, address, type)];
    return Object.is(left, right) ? undefined : differenceOf(what(), left, right);
  }

  private threads(trap: Trap): Difference | undefined {
    const { thread } = this.left;
    let found: Difference | undefined;
    for (const what in THREAD_FIELDS)
      found ??= this.value(thread + THREAD_FIELDS[what], BasicType.int, () => what);
    for (let index = 0; index < (ARGUMENTS[trap] ?? 0); index++) {
      found ??= this.value(
        thread + ThreadField.trapArgument + index,
        BasicType.int,
        () => `argument ${index + 1} of Trap.${Trap[trap]}`,
      );
    }
    return found;
  }

  private frames(trap: Trap, isWhole: boolean): Difference | undefined {
    let [left, right] = [this.left.stack.topFrame, this.right.stack.topFrame];
    // The operands of an instruction that throws are lost.
    for (let hasOperands = trap < Trap.athrow; left && right; hasOperands = true) {
      const found =
        differenceOf('the address of a frame', left.address, right.address) ??
        differenceOf('the type of a frame', left.type, right.type) ??
        (left.isInterpreterFrame()
          ? this.frame(left, right.asInterpreterFrame(), hasOperands)
          : differenceOf('sp', left.sp, right.sp));
      if (found || !isWhole) return found;
      [left, right] = [left.next, right.next];
    }
    return differenceOf('the address of a frame', left?.address, right?.address);
  }

  private frame(
    left: InterpreterFrame,
    right: InterpreterFrame,
    hasOperands: boolean,
  ): Difference | undefined {
    const method = this.left.classes.methodAt(left.method);
    const bci = bciOf(this.left.arena, left.method, left.bcp);
    let found =
      differenceOf('the Method', left.method, right.method) ??
      differenceOf('the next bci', bci, bciOf(this.right.arena, right.method, right.bcp)) ??
      differenceOf('the address of the locals', left.locals, right.locals) ??
      differenceOf('the number of monitor slots', left.monitorCount, right.monitorCount) ??
      (hasOperands
        ? differenceOf('the number of operands', left.operandCount, right.operandCount)
        : undefined);
    for (let slot = 0; slot < left.monitorCount; slot++) {
      found ??= this.value(left.monitorAddress(slot), BasicType.object, () => `monitor ${slot}`);
    }
    if (found) return found;

    const { locals, stack } = this.maps.at(method, left, bci);
    const operands = stack.slice(0, hasOperands ? left.operandCount : 0);
    const where = method.member.name;
    return (
      this.slots(locals, left.locals, 'local', where) ??
      this.slots(operands, left.stackBase - Word.units, 'operand', where)
    );
  }

  private slots(
    kinds: readonly SlotKind[],
    first: Address,
    area: string,
    where: string,
  ): Difference | undefined {
    for (let index = 0; index < kinds.length; index++) {
      const type = SLOT_TYPES[kinds[index]];
      if (type === undefined) continue;
      const address = first - (index + wordsOf(type) - 1) * Word.units;
      if (this.isIdentical(address, address + wordsOf(type))) continue;
      const found = this.value(
        address,
        type,
        () => `${area} ${index} of ${where} (${KIND_NAMES[kinds[index]]})`,
      );
      if (found) return found;
    }
    return undefined;
  }

  /** Most of the time all the units are the same, and no types are needed. */
  private isIdentical(start: Address, end: Address): boolean {
    const [left, right] = [this.left.arena.i32, this.right.arena.i32];
    while (start < end && left[start] === right[start]) start++;
    return start === end;
  }

  private fields(
    object: Address,
    fields: readonly HarnessField[],
    isStatic: boolean,
  ): Difference | undefined {
    let found = this.header(object);
    for (const { holder, member, place, type } of fields) {
      if (!!(member.accessFlags & Access.static) !== isStatic) continue;
      found ??= this.value(
        isStatic ? place : object + place,
        type,
        () => `the field ${holder.name}.${member.name}`,
      );
    }
    return found;
  }

  private header(object: Address): Difference | undefined {
    let found: Difference | undefined;
    for (let unit = 0; unit < ObjectField.first; unit++) {
      found ??= this.value(
        object + unit,
        BasicType.int,
        () => `the ${['Klass', 'lock', 'hash'][unit]} of the object at ${object}`,
      );
    }
    return found;
  }

  private statics(): Difference | undefined {
    const { start, top } = this.left.arena.immortal;
    if (this.isIdentical(start, top)) return undefined;
    let found: Difference | undefined;
    for (const { mirror, fields, name } of this.left.classes) {
      found ??=
        this.value(mirror + MirrorField.klass, BasicType.int, () => `the mirror of ${name}`) ??
        this.fields(mirror, fields, true);
    }
    return found;
  }

  private objects(): Difference | undefined {
    const { arena, heap } = this.left;
    if (this.isIdentical(arena.heap.start, heap.top)) return undefined;
    for (let object = arena.heap.start, size; object < heap.top; object += size) {
      // What is left of a TLAB is zero.
      const isFree = arena.i32[object + ObjectField.klass] === 0;
      size = isFree ? 2 : objectSize(arena, object);
      if (this.isIdentical(object, object + size)) continue;
      const found = isFree ? this.header(object) : this.object(object);
      if (found) return found;
    }
    return undefined;
  }

  private cards(): Difference | undefined {
    const { arena, heap } = this.left;
    for (const { start, top } of [arena.immortal, { start: arena.heap.start, top: heap.top }]) {
      for (let card = start >> Card.shift; card <= top >> Card.shift; card++) {
        const [left, right] = [arena.u8[Card.table + card], this.right.arena.u8[Card.table + card]];
        if (left !== right)
          return differenceOf(`the card of the address ${card << Card.shift}`, left, right);
      }
    }
    return undefined;
  }

  private object(object: Address): Difference | undefined {
    const { file, name, supertypes } = this.left.classes.of(object);
    if (file)
      return this.fields(
        object,
        supertypes.flatMap(({ fields }) => fields),
        false,
      );
    let found =
      this.header(object) ??
      this.value(object + ArrayField.length, BasicType.int, () => `the length of a ${name}`);
    if (found) return found;
    const [left, right] = [this.left.heap.elements(object), this.right.heap.elements(object)];
    for (let index = 0; index < left.length; index++) {
      found ??= differenceOf(`element ${index} of a ${name}`, left[index], right[index]);
    }
    return found;
  }
}
