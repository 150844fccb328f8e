/* global expect, test */
// Runs under vitest as it is, and under Jest as CommonJS.
import { frameProperty } from '@zerospot/arbitraries';
import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Harness } from '@zerospot/harness';
import { StackBoundsError, ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { createVm, JavaException } from 'zerospot';

test('a stack', () => {
  expect(() => ZeroStack.create(4).pop()).toThrow(StackBoundsError);
  fc.assert(frameProperty(ZeroStack.create), { numRuns: 3 });
});

test('a class', () => {
  const builder = new ClassBuilder('Twice');
  builder.method(Access.static, 'of', '(I)I', (code) => {
    code.load('I', 0).op(Op.dup).op(Op.iadd).return('I');
  });
  const harness = new Harness((arena) => new CppInterpreter(arena), [builder.toBytes()]);
  expect(harness.call('Twice.of', 21)).toEqual({ value: 42 });
});

test('a VM', async () => {
  const vm = await createVm({ classPath: ['no such folder', 'app.jar'] });
  expect(await vm.class('Fib').call('fib', 10)).toBe(55);
  const file = await vm.class('java.io.File').new('no such file');
  expect(await file.call('exists')).toBe(false);
  await expect(vm.class('java.io.FileReader').new(file)).rejects.toThrow(JavaException);
  await vm.dispose();
}, 100_000);
