/* global document */
import { Access, ClassBuilder, Op, parseClassFile } from '@zerospot/classfile';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Harness } from '@zerospot/harness';
import { EntryFrame, FakeStubFrame, ZeroStack } from '@zerospot/zero-stack';

const builder = new ClassBuilder('Sum');
builder.method(Access.static, 'upTo', '(I)I', (code) => {
  code.push(0);
  const loop = code.here();
  code.load('I', 0).op(Op.iadd).iinc(0, -1).load('I', 0).jump(Op.ifgt, loop).return('I');
});
const bytes = builder.toBytes();
const file = parseClassFile(bytes);
const [{ name, descriptor }] = file.methods;

const harness = new Harness((arena) => new CppInterpreter(arena), [bytes]);
const { value } = harness.call('Sum.upTo', 100);

const stack = ZeroStack.create(32);
EntryFrame.build(stack);
FakeStubFrame.build(stack);
const frames = [...stack.frames()].length;

document.body.textContent = `${file.name}.${name}${descriptor} ${value} on ${frames} frames`;
