import { Global } from '@zerospot/arena/constants';
import { Access, ClassBuilder, Op, slotsOf } from '@zerospot/classfile';
import { expect, test } from 'vitest';
import { bundleBackends } from './support/planted-faults.js';

// Null reads as zeros only within the null page. These aim each access through null at the words past
// it, which are not zero. The contract suite does so for vtables, interfaces, locals and Unsafe.

const { Harness, zero } = await bundleBackends();
const PAST = Global.callStubCode + 8;

test.each([...'ZBCSIFJD', 'LFar;'])(
  'null has no far field and no far element of type %s',
  (type) => {
    const far = new ClassBuilder('Far');
    for (let units = 0; units < PAST; units += 2) far.field(0, `padding${units}`, 'J');
    far.field(0, 'plain', type);
    far.field(Access.volatile, 'fenced', type);
    far.method(Access.public, 'get', `()${type}`, (code) =>
      code.load('LFar;', 0).field(Op.getfield, 'Far', 'plain', type).return(type),
    );
    const pop = slotsOf(type) === 2 ? Op.pop2 : Op.pop;
    const kind = 'IJFDLBCS'.indexOf(type[0].replace('Z', 'B'));
    const value = (code) => code.load(type, 2);
    const element = (code) =>
      code
        .op(Op.pop)
        .load(`[${type}`, 1)
        .push(PAST * (kind > 4 ? 4 : 1));
    const accesses = [
      (code) => code.field(Op.getfield, 'Far', 'plain', type).op(pop),
      (code) => value(code).field(Op.putfield, 'Far', 'plain', type),
      (code) => value(code).field(Op.putfield, 'Far', 'fenced', type),
      (code) => code.invoke(Op.invokevirtual, 'Far', 'get', `()${type}`).op(pop),
      (code) => element(code).op(Op.iaload + kind, pop),
      (code) => value(element(code)).op(Op.iastore + kind),
    ];
    accesses.forEach((access, index) =>
      far.method(Access.static, `f${index}`, `(LFar;[${type}${type})V`, (code) =>
        access(code.load('LFar;', 0)).return('V'),
      ),
    );

    for (const rewriteFrequentPairs of [true, false]) {
      const harness = new Harness(zero, [far], { rewriteFrequentPairs });
      const { i32 } = harness.arena;
      i32.fill(0x7070, PAST, Global.scratch);
      const before = i32.slice(0, Global.scratch);
      const argument = type === 'J' ? 1n : type === 'LFar;' ? 0 : 1;
      // The first call resolves, the second fuses, and the third runs what was fused.
      const thrown = accesses.flatMap((_, index) =>
        [1, 2, 3].map(() => harness.call(`Far.f${index}`, 0, 0, argument).thrown),
      );
      expect(new Set(thrown)).toEqual(new Set(['java/lang/NullPointerException']));
      expect(i32.subarray(0, Global.scratch)).toEqual(before);
    }
  },
);
