import { ArrayType, Op } from '@zerospot/classfile';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, classWith, construct, load, OBJECT } from './support.js';

const NODE = 'LNode;';

/** `list(n, waste)` makes the nodes 1 to n by recursion, and drops an array of `waste` longs at each. */
function nodeClass() {
  const node = classWith('Node', {
    [`list(II)${NODE}`]: (code) => {
      const more = code.label();
      code.load('I', 0).jump(Op.ifne, more).push(null).return('A').bind(more);
      // While the rest is made, this node lies only among the operands of a caller's frame.
      construct(code, 'Node')
        .op(Op.dup)
        .load('I', 0)
        .field(Op.putfield, 'Node', 'value', 'I')
        .op(Op.dup);
      code
        .load('I', 1)
        .newarray(ArrayType.long)
        .op(Op.pop)
        .load('I', 0)
        .push(1)
        .op(Op.isub)
        .load('I', 1);
      call(code, `Node.list(II)${NODE}`).field(Op.putfield, 'Node', 'next', NODE).return('A');
    },
    [`sum(${NODE})I`]: (code) => {
      const more = code.label();
      code.load('A', 0).jump(Op.ifnonnull, more).push(0).return('I').bind(more);
      call(code.load('A', 0).field(Op.getfield, 'Node', 'next', NODE), `Node.sum(${NODE})I`);
      code.load('A', 0).field(Op.getfield, 'Node', 'value', 'I').op(Op.iadd).return('I');
    },
    [`put([${OBJECT})V`]: (code) =>
      call(code.load('A', 0).push(0).push(4).push(0), `Node.list(II)${NODE}`)
        .op(Op.aastore)
        .return(),
  });
  node.field(0, 'value', 'I');
  node.field(0, 'next', NODE);
  return node.toBytes();
}

const classes = [nodeClass()];

test('objects that only frames hold survive any number of collections', () => {
  fc.assert(
    fc.property(fc.nat(60), fc.constantFrom(0, 10, 5000), (count, waste) => {
      const harness = load(classes, { scavengeALot: true });
      const { value } = harness.call('Node.list', count, waste);
      expect(harness.call('Node.sum', value)).toEqual({ value: (count * (count + 1)) / 2 });
      expect(harness.heap.collections).toBeGreaterThan(0);
    }),
    { numRuns: 20 },
  );
});

test('a program may allocate many times the heap', () => {
  const harness = load(classes);
  const { value } = harness.call('Node.list', 200, 100_000);
  expect(harness.call('Node.sum', value)).toEqual({ value: 20_100 });
  expect(harness.heap.collections).toBeGreaterThan(5);
});

test('what the caller made stays in place and keeps its contents alive; a root follows a result', () => {
  const harness = load(classes);
  const { heap, arena } = harness;
  const array = heap.newArray(`[${OBJECT}`, 1);
  harness.call('Node.put', array);
  const { value } = harness.call('Node.list', 3, 0);
  const root = heap.newRoot(value);
  harness.call('Node.list', 40, 100_000);
  expect(harness.call('Node.sum', heap.elements(array)[0])).toEqual({ value: 10 });
  expect(harness.call('Node.sum', arena.i32[root])).toEqual({ value: 6 });
  expect(() => harness.call('Node.sum', value)).toThrow('has been through a collection');
});
