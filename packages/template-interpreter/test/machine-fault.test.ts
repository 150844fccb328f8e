import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { Harness } from '@zerospot/harness';
import { Bytecode } from '@zerospot/interpreter/constants';
import { r15, rax, rbx, rsp, xmm1 } from '@zerospot/x86-assembler';
import { describe, expect, it } from 'vitest';
import { Address, itos, rcx, TemplateInterpreter, whyUnavailable } from '../src/index.js';

const signs = new ClassBuilder('Signs');
signs.method(Access.static, 'flip', '(I)I', (code) => code.load('I', 0).op(Op.ineg).return('I'));

describe.each([
  { where: 'the simulator', useSimulator: true },
  ...(whyUnavailable() ? [] : [{ where: 'the CPU', useSimulator: false }]),
])('a fault on $where', ({ useSimulator }) => {
  const harnessWith = (templates?) =>
    new Harness((arena) => new TemplateInterpreter(arena, { templates, useSimulator }), [signs]);
  const CODELET = String.raw`in the codelet "ineg \(replaced\)" \+0x\w+`;

  it.each([
    [`SIGSEGV ${CODELET} .*address=0x18\\)`, (masm) => masm.movl(rcx, new Address(null, 24))],
    [`SIGFPE ${CODELET}`, (masm) => (masm.xorl(rcx, rcx), masm.divl(rcx))],
    [
      `SIGFPE ${CODELET} at .idiv ecx. `,
      (masm) => (masm.movl(rax, 1 << 31), masm.cdql(), masm.movl(rcx, -1), masm.idivl(rcx)),
    ],
    [
      `SIGSEGV ${CODELET} at .mov \\[0x\\w+\\], ecx. `,
      (masm) => masm.movl(Address.of(masm.here()), rcx),
    ],
    [`SIGSEGV ${CODELET} at .movaps `, (masm) => masm.movaps(xmm1, new Address(rbx, 4))],
    [`SIGTRAP ${CODELET} at .int3. `, (masm) => masm.int3()],
    [`SIGILL ${CODELET}`, (masm) => (masm.subq(rsp, 200), masm.std(), masm.ud2())],
    ['SIGSEGV after a jump .*pc=0x8,', (masm) => (masm.movl(rcx, 8), masm.jmp(rcx))],
    [`SIGSEGV ${CODELET} .*\\), with r15 changed$`, (masm) => masm.xorl(r15, r15)],
    [`SIGILL ${CODELET} .*\\), with r15 changed$`, (masm) => (masm.movq(r15, rsp), masm.ud2())],
    [`SIGILL ${CODELET} .*\\), with rsp changed$`, (masm) => masm.push(rcx)],
    [`SIGILL ${CODELET} .*\\), with rsp changed$`, (masm) => masm.xorl(rsp, rsp)],
    [
      `SIGSEGV ${CODELET} .*\\), with rsp changed, with r15 changed$`,
      (masm) => (masm.xorl(rsp, rsp), masm.xorl(r15, r15), masm.pop(rcx)),
    ],
  ])('is thrown as %s, and other interpreters go on', (message, generate) => {
    const faulty = harnessWith((define) => define(Bytecode.ineg, itos, itos, generate));
    // The handler outlives the images that were loaded before and after.
    harnessWith().dispose();
    const sound = harnessWith();
    expect(() => faulty.call('Signs.flip', 1)).toThrow(new RegExp(`^${message}`));
    faulty.dispose();
    expect(sound.call('Signs.flip', 1)).toEqual({ value: -1 });
    sound.dispose();
  });
});
