import { drawHash, objectSize } from '@zerospot/arena';
import {
  ArrayField,
  Global,
  KlassField,
  KlassFlag,
  LockWord,
  MemberNameField,
  MirrorField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { ClassBuilder, Op } from '@zerospot/classfile';
import { methodKindTraits } from '@zerospot/interpreter';
import { Arraycopy, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { doubleEdges } from '../edges.js';
import { product } from '../instructions.js';
import { same } from '../same.js';
import { BOX, OBJECT, PRIMITIVES } from '../types.js';
import { type AddCase, type Bench, loadParameters, type Mode, output } from './bench.js';
import { sampleOf } from './values.js';

/** What a call of an entry gives when the entry leaves it to the runtime. */
export const UNFINISHED = 'UnsatisfiedLinkError';

/**
 * Defines the native method `NAME$` and its caller `NAME`. A long lies under the arguments, and the
 * caller throws unless it is still there.
 */
export function defineEntry(bench: Bench, name: string, descriptor: string): void {
  const [parameters, returns] = descriptor.slice(1).split(')');
  bench.define(`${name}$`, descriptor);
  bench.apply(`${name}Under`, `(J${parameters})${returns}`, (code) => {
    const intact = code.label();
    code.invoke(Op.invokestatic, 'Test', `${name}$`, descriptor);
    if (returns !== 'V') code.store(returns, 20);
    code.load('J', 0).op(Op.lcmp).jump(Op.ifeq, intact).push(null).op(Op.athrow).bind(intact);
    if (returns !== 'V') code.load(returns, 20);
  });
  bench.define(name, descriptor, (code) =>
    loadParameters(code.push(0x1122_3344_5566_7788n), descriptor)
      .invoke(Op.invokestatic, 'Test', `${name}Under`, `(J${parameters})${returns}`)
      .return(returns),
  );
}

/** Loads a Test whose method `f` calls an entry of this kind. */
export function loadEntry(
  bench: Bench,
  kind: MethodKind,
  descriptor: string,
  operand: number = 0,
): void {
  defineEntry(bench, 'f', descriptor);
  bench.load();
  bench.setKind('Test.f$', kind, operand);
}

/** What a backend must do in place of a kind that it declines: run a method's bytecodes, or trap. */
function fallBack(bench: Bench, kind: MethodKind): void {
  const isNative = methodKindTraits[kind].fallback === MethodKind.native;
  bench.define(
    'entry',
    '(J)J',
    isNative ? undefined : (code) => code.load('J', 0).op(Op.lneg).return('J'),
  );
  bench.apply('f', '(J)J', (code) => code.invoke(Op.invokestatic, 'Test', 'entry', '(J)J'));
  bench.load([], { natives: { 'Test.entry(J)J': (value: bigint) => -value } });
  bench.expectWith(isNative ? [Trap.native] : [], 'f', [5n], -5n);
}

/** Adds a case for a kind that may be declined. If it is, the case tries the fallback instead. */
export function addEntryCase(
  add: AddCase,
  kind: MethodKind,
  body: (bench: Bench) => void,
  name: string = MethodKind[kind],
  only?: readonly Mode[],
): void {
  add(name, (bench) => (bench.declined.has(kind) ? fallBack(bench, kind) : body(bench)), only);
}

function mathCases(add: AddCase): void {
  methodKindTraits.forEach(({ compute }, kind) => {
    if (compute === undefined) return;
    const count = compute.length;
    addEntryCase(add, kind, (bench) => {
      loadEntry(bench, kind, `(${'D'.repeat(count)})D`);
      const edges = count === 1 ? doubleEdges : [-0, 0.1, 10, -1, NaN, Infinity];
      for (const [a, b, c] of product(Array<readonly number[]>(count).fill(edges))) {
        bench.expectWith([], 'f', [a, b, c].slice(0, count), compute(a, b, c));
      }
    });
  });
}

function classCases(add: AddCase): void {
  addEntryCase(add, MethodKind.getClass, (bench) => {
    loadEntry(bench, MethodKind.getClass, `(${OBJECT})${OBJECT}`);
    bench.expect('f', [bench.newObject()], bench.mirror('Box'));
    bench.expect('f', [bench.harness.heap.newArray('[J', 0)], bench.mirror('[J'));
  });

  addEntryCase(add, MethodKind.hashCode, (bench) => {
    loadEntry(bench, MethodKind.hashCode, `(${OBJECT})I`);
    const object = bench.newObject();
    const { i32 } = bench;
    const [state, parallel] = [i32[Global.hashState], i32[Global.parallel]];
    i32[Global.parallel] = 1;
    bench.expect('f', [object], UNFINISHED);
    i32[Global.parallel] = parallel;
    bench.expect('f', [0], UNFINISHED);
    // An entry need not draw. One that does must leave what the runtime would have.
    const outcome = bench.call('f', object);
    const drawn = [outcome, i32[object + ObjectField.hash], i32[Global.hashState]];
    i32[Global.hashState] = state;
    if (outcome !== UNFINISHED) drawHash(i32, object);
    const hash = outcome === UNFINISHED ? 0 : i32[object + ObjectField.hash];
    same(drawn, [hash || UNFINISHED, hash, i32[Global.hashState]], 'a first hash');
    i32[object + ObjectField.hash] = 0x7654_3210;
    bench.expect('f', [object], 0x7654_3210);
    bench.expect('f', [0], UNFINISHED);
  });

  addEntryCase(add, MethodKind.knownAnswer, (bench) => {
    loadEntry(bench, MethodKind.knownAnswer, `(${OBJECT})I`, MirrorField.modifiers);
    const mirror = bench.mirror('Box');
    bench.expect('f', [mirror], UNFINISHED);
    for (const answer of [0, 0x411]) {
      bench.i32[mirror + MirrorField.modifiers] = ~answer;
      bench.expect('f', [mirror], answer);
    }
    bench.expect('f', [0], UNFINISHED);
  });

  addEntryCase(add, MethodKind.arrayLength, (bench) => {
    loadEntry(bench, MethodKind.arrayLength, `(${OBJECT})I`);
    bench.expect('f', [bench.harness.heap.newArray('[J', 0)], 0);
    bench.expect('f', [bench.harness.heap.newArray('[LBox;', 7)], 7);
    bench.expect('f', [bench.newObject()], UNFINISHED);
    bench.expect('f', [0], UNFINISHED);
  });

  addEntryCase(add, MethodKind.currentThread, (bench) => {
    loadEntry(bench, MethodKind.currentThread, `()${OBJECT}`);
    bench.setThreadField(ThreadField.threadObject, bench.newObject());
    bench.expect('f', [], bench.threadField(ThreadField.threadObject));
  });

  addEntryCase(add, MethodKind.getThreadField, (bench) => {
    loadEntry(bench, MethodKind.getThreadField, `()${OBJECT}`, ThreadField.scopedValueCache);
    const object = bench.newObject();
    bench.setThreadField(ThreadField.scopedValueCache, object);
    bench.expect('f', [], object);
  });

  addEntryCase(add, MethodKind.setThreadField, (bench) => {
    const field = ThreadField.scopedValueCache;
    defineEntry(bench, 'get', `()${OBJECT}`);
    loadEntry(bench, MethodKind.setThreadField, `(${OBJECT}${OBJECT})V`, field);
    bench.setKind('Test.get$', MethodKind.getThreadField, field);
    const object = bench.newObject();
    bench.expect('f', [bench.newObject(), object], undefined);
    bench.expect('get', [], object);
  });

  addEntryCase(add, MethodKind.klassFlag, (bench) => {
    loadEntry(
      bench,
      MethodKind.klassFlag,
      `(${OBJECT})Z`,
      KlassFlag.interface | KlassFlag.objectArray,
    );
    for (const [name, expected] of Object.entries({ Shape: 1, '[LBox;': 1, '[I': 0, Box: 0 })) {
      bench.expect('f', [bench.mirror(name)], expected);
    }
  });

  for (const kind of [MethodKind.isInstance, MethodKind.isAssignableFrom]) {
    addEntryCase(add, kind, (bench) => {
      loadEntry(bench, kind, `(${OBJECT}${OBJECT})Z`);
      const check = (target: string, name: string, expected: number | string): void =>
        bench.expect(
          'f',
          [
            bench.mirror(target),
            kind === MethodKind.isInstance ? bench.newObject(name) : bench.mirror(name),
          ],
          expected,
        );
      check('Box', 'Box', 1);
      check('Box', 'SubBox', 1);
      check('SubBox', 'Box', 0);
      for (const [name, expected] of Object.entries({ Box: 1, Test: 0 })) {
        check('Shape', name, UNFINISHED);
        const { classes } = bench.harness;
        classes.get(name).isSubtypeOf(classes.get('Shape'));
        check('Shape', name, expected);
      }
      bench.expect('f', [bench.mirror('Box'), 0], kind === MethodKind.isInstance ? 0 : UNFINISHED);
    });
  }
}

function copyCases(add: AddCase): void {
  addEntryCase(add, MethodKind.clone, (bench) => {
    loadEntry(bench, MethodKind.clone, `(${OBJECT})${OBJECT}`);
    const { heap, arena } = bench.harness;
    const box = bench.newObject();
    bench.i32.fill(0x55, box + ObjectField.lock, box + objectSize(arena, box));
    for (const object of [
      box,
      heap.newArray('[B', [1, 2, 3]),
      heap.newArray('[J', [1n, -2n]),
      heap.newArray('[I', 0),
    ]) {
      const size = objectSize(arena, object);
      bench.refillTlab(2 * size - 2);
      const copy = bench.call('f', object) as number;
      const [klass, , , ...rest] = bench.i32.subarray(object, object + size);
      same([...bench.i32.subarray(copy, copy + size)], [klass, 0, 0, ...rest], 'the copy');
      same(bench.threadField(ThreadField.tlabTop), copy + size, 'the TLAB');
      bench.expect('f', [object], UNFINISHED);
    }
    bench.refillTlab();
    bench.expect('f', [bench.newObject('Test')], UNFINISHED);
  });

  addEntryCase(add, MethodKind.newArray, (bench) => {
    loadEntry(bench, MethodKind.newArray, `(${OBJECT}I)${OBJECT}`);
    const { heap, classes } = bench.harness;
    const box = bench.mirror('Box');
    bench.refillTlab();
    bench.expect('f', [box, 3], UNFINISHED);
    bench.klass('[LBox;');
    const array = bench.call('f', box, 3) as number;
    same([classes.of(array).name, ...heap.elements(array)], ['[LBox;', 0, 0, 0], 'the array');
    same(bench.threadField(ThreadField.tlabTop), array + 8, 'the TLAB');
    for (const row of [
      [box, -1],
      [box, 5000],
      [box, 2 ** 31 - 1],
      [0, 1],
    ])
      bench.expect('f', row, UNFINISHED);
  });

  const addCopyCase: AddCase = (name, body) => addEntryCase(add, MethodKind.arraycopy, body, name);
  const arraycopy = `(${OBJECT}I${OBJECT}II)V`;
  for (const type of [...PRIMITIVES, BOX]) {
    addCopyCase(`arraycopy of [${type}`, (bench) => {
      loadEntry(bench, MethodKind.arraycopy, arraycopy);
      const { heap } = bench.harness;
      const samples = Array.from({ length: 300 }, (_, index) => sampleOf(bench, type, index));
      const [source, other] = [heap.newArray(`[${type}`, 300), heap.newArray(`[${type}`, 300)];
      const counts =
        bench.mode === 'normal' ? [0, 1, 2, 3, 4, 7, 8, 9, 16, 17, 31, 33, 65, 130, 295] : [9];
      for (const [parallel, target, from, to, count] of product([
        [0, 1],
        [source, other],
        [0, 3],
        [1, 5],
        counts,
      ])) {
        bench.i32[Global.parallel] = parallel;
        Object.assign(heap.elements(other), samples.toReversed());
        Object.assign(heap.elements(source), samples);
        const expected = [...heap.elements(target)];
        expected.splice(to, count, ...[...heap.elements(source)].slice(from, from + count));
        same(bench.call('f', source, from, target, to, count), undefined, 'the outcome');
        const wrong = [...heap.elements(target)].findIndex(
          (value, index) => value !== expected[index],
        );
        same(wrong, -1, `the first wrong element after copying ${count} from ${from} to ${to}`);
      }
      for (const range of [
        [-1, 0, 1],
        [0, -1, 1],
        [0, 0, -1],
        [1, 0, 300],
        [0, 1, 300],
        [301, 0, 0],
        [2 ** 31 - 1, 0, 2],
      ]) {
        bench.expect('f', [source, range[0], other, range[1], range[2]], UNFINISHED);
      }
      const stranger = heap.newArray(type === 'I' ? '[F' : '[I', 300);
      for (const [one, two] of [
        [source, 0],
        [0, source],
        [source, stranger],
        [stranger, source],
      ]) {
        bench.expect('f', [one, 0, two, 0, 0], UNFINISHED);
      }
    });
  }

  addCopyCase('arraycopy between arrays of different classes', (bench) => {
    loadEntry(bench, MethodKind.arraycopy, arraycopy);
    const { heap } = bench.harness;
    const box = bench.newObject();
    const boxes = heap.newArray('[LBox;', Array<number>(400).fill(box));
    const objects = heap.newArray(`[${OBJECT}`, 400);
    for (const index of [0, 150, 399]) {
      bench.expectCardMark(objects + ArrayField.elements + index, () =>
        bench.expect('f', [boxes, 0, objects, 0, 400], undefined),
      );
    }
    same([...heap.elements(objects)], [...heap.elements(boxes)], 'the elements');
    bench.expect('f', [objects, 0, heap.newArray('[LSubBox;', 1), 0, 1], UNFINISHED);
    bench.expect('f', [box, 0, box, 0, 0], UNFINISHED);
  });
}

function longCopyCase(add: AddCase): void {
  const check = (bench: Bench): void => {
    loadEntry(bench, MethodKind.arraycopy, `(${OBJECT}I${OBJECT}II)V`);
    const array = bench.harness.heap.newArray('[B', Arraycopy.longest + 1);
    bench.expect('f', [array, 0, array, 1, Arraycopy.longest], undefined);
    bench.expect('f', [array, 0, array, 0, Arraycopy.longest + 1], UNFINISHED);
  };
  addEntryCase(add, MethodKind.arraycopy, check, 'arraycopy leaves a long copy to the runtime');
}

/** Has the fields of a MemberName, and serves as a MethodHandle and a LambdaForm too. */
function memberClass(): ClassBuilder {
  const member = new ClassBuilder('Member');
  for (const name of ['vmtarget', 'vmindex', 'form', 'vmentry']) member.field(0, name, 'I');
  return member;
}

function newMember(bench: Bench, vmtarget: string, vmindex: number = 0): number {
  const member = bench.newObject('Member');
  bench.i32[member + MemberNameField.vmtarget] = bench.method(vmtarget);
  bench.i32[member + MemberNameField.vmindex] = vmindex;
  return member;
}

function linkerCases(add: AddCase): void {
  const load = (bench: Bench, kind: MethodKind, descriptor: string): void => {
    defineEntry(bench, 'f', descriptor);
    bench.load([memberClass()]);
    bench.setKind('Test.f$', kind);
  };
  const expectLinkerTrap = (bench: Bench, ...values: number[]): void => {
    bench.start('f', ...values);
    bench.until(Trap.linker);
    same(
      [bench.threadField(ThreadField.callee), bench.harness.stack.peek()],
      [bench.method('Test.f$'), values.at(-1)],
      'the callee and the MemberName',
    );
  };
  const area = `(${OBJECT}I${OBJECT})I`;

  addEntryCase(add, MethodKind.invokeBasic, (bench) => {
    bench.define('target', `(${OBJECT}J)J`, (code) =>
      output(code.load('A', 0), OBJECT).load('J', 1).op(Op.lneg).return('J'),
    );
    load(bench, MethodKind.invokeBasic, `(${OBJECT}J)J`);
    const { i32 } = bench;
    const [handle, form] = [bench.newObject('Member'), bench.newObject('Member')];
    const offsetOf = (name: string): number =>
      bench.harness.classes.get('Member').findField(name)!.offset;
    i32[handle + (i32[Global.methodHandleForm] = offsetOf('form'))] = form;
    i32[form + (i32[Global.lambdaFormEntry] = offsetOf('vmentry'))] = newMember(
      bench,
      'Test.target',
    );
    bench.expectWith([Trap.native], 'f', [handle, 7n], -7n);
    same(bench.output, [handle], 'the first argument');
  });

  addEntryCase(add, MethodKind.linkToStatic, (bench) => {
    load(bench, MethodKind.linkToStatic, `(FD${OBJECT})D`);
    bench.expectWith([], 'f', [2, 3.5, newMember(bench, 'Box.scale')], 7);
  });

  addEntryCase(add, MethodKind.linkToSpecial, (bench) => {
    load(bench, MethodKind.linkToSpecial, area);
    bench.expectWith([], 'f', [bench.newObject('SubBox'), 4, newMember(bench, 'Box.area')], 5);
    expectLinkerTrap(bench, 0, 4, newMember(bench, 'Box.area'));
  });

  addEntryCase(add, MethodKind.linkToVirtual, (bench) => {
    load(bench, MethodKind.linkToVirtual, area);
    const { classes, vm } = bench.harness;
    const receiver = bench.newObject('SubBox');
    const { vtableOffset } = classes.method('Box.area');
    const selector = vm.selectors.forCall(classes.get('Shape'), classes.method('Shape.area'));
    bench.expectWith([], 'f', [receiver, 4, newMember(bench, 'Box.area')], 5);
    for (const vmindex of [vtableOffset, -selector]) {
      const member = newMember(bench, 'Box.area', vmindex);
      expectLinkerTrap(bench, 0, 4, member);
      expectLinkerTrap(bench, receiver, 4, member);
      bench.harness.serve(Trap.linker);
      same(bench.finish(), 10, 'the result of the retry');
      bench.expectWith([], 'f', [receiver, 5, member], 12);
    }
  });
}

/** The MethodKinds that stand for methods of the class library, but for Unsafe's. */
function objectCases(add: AddCase): void {
  addEntryCase(add, MethodKind.notify, (bench) => {
    loadEntry(bench, MethodKind.notify, `(${OBJECT})V`);
    const [object, own] = [bench.newObject(), bench.threadField(ThreadField.lockId)];
    for (const lock of [0, own, own + LockWord.recursionMask, own + LockWord.inflated, 2 * own]) {
      bench.i32[object + ObjectField.lock] = lock;
      const isOwn = lock === own || lock === own + LockWord.recursionMask;
      bench.expect('f', [object], isOwn ? undefined : UNFINISHED);
    }
  });

  addEntryCase(add, MethodKind.refersTo, (bench) => {
    loadEntry(bench, MethodKind.refersTo, `(${OBJECT}${OBJECT})Z`, ObjectField.first);
    const [reference, object] = [bench.newObject(), bench.newObject()];
    for (const [referent, asked] of product([
      [0, object],
      [0, object, reference],
    ])) {
      bench.i32[reference + ObjectField.first] = referent;
      bench.expectWith([], 'f', [reference, asked], +(referent === asked));
    }
  });

  addEntryCase(add, MethodKind.allocateInstance, (bench) => {
    loadEntry(bench, MethodKind.allocateInstance, `(${OBJECT}${OBJECT})${OBJECT}`);
    const [klass, mirror] = [bench.klass('Box'), bench.mirror('Box')];
    bench.refillTlab();
    bench.expect('f', [0, 0], UNFINISHED);
    bench.expect('f', [0, mirror], UNFINISHED);
    bench.i32[klass + KlassField.flags] |= KlassFlag.allocatable;
    const object = bench.threadField(ThreadField.tlabTop);
    bench.expectWith([], 'f', [0, mirror], object);
    same(bench.i32[object + ObjectField.klass], klass, 'the class');
    const end = bench.threadField(ThreadField.tlabTop);
    same(end - object, objectSize(bench.harness.arena, object), 'the size');
    bench.setThreadField(ThreadField.tlabEnd, end + 2);
    same(bench.call('f', 0, mirror), UNFINISHED, 'with a full TLAB');
  });
}

export function entryCases(add: AddCase): void {
  for (const [kind, descriptor, value, bits] of [
    [MethodKind.bitCast, '(F)I', 1, 0x3f80_0000],
    [MethodKind.bitCast_wide, '(D)J', 1, 0x3ff0_0000_0000_0000n],
  ] as const) {
    addEntryCase(add, kind, (bench) => {
      loadEntry(bench, kind, descriptor);
      bench.expectWith([], 'f', [value], bits);
    });
  }
  mathCases(add);
  classCases(add);
  objectCases(add);
  copyCases(add);
  longCopyCase(add);
  linkerCases(add);
}
