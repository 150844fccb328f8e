import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Harness } from '@zerospot/harness';
import { expect } from 'vitest';

// A Harness is this runtime with a bare class library, so these tests need no JDK.

export const zero = (arena) => new CppInterpreter(arena);
const shared = new Harness(zero);

export function load(classes, options?) {
  shared.reset(classes, options);
  return shared;
}

export const PUBLIC_STATIC = Access.public | Access.static;
export const OBJECT = 'Ljava/lang/Object;';

/** A class with a constructor, and static methods by name and descriptor. A missing body is native. */
export function classWith(name, methods = {}, options = {}) {
  const builder = new ClassBuilder(name, options);
  builder.defaultConstructor();
  for (const [signature, body] of Object.entries(methods)) {
    const [method, descriptor] = signature.split(/(?=\()/);
    builder.method(PUBLIC_STATIC | (body ? 0 : Access.native), method, descriptor, body);
  }
  return builder;
}

export function call(code, signature) {
  const [owner, name, descriptor] = signature.split(/\.|(?=\()/);
  return code.invoke(Op.invokestatic, owner, name, descriptor);
}

export const construct = (code, name) =>
  code.type(Op.new, name).op(Op.dup).invoke(Op.invokespecial, name, '<init>', '()V');

export const thrown = (simpleName, message?) => ({
  thrown: `java/lang/${simpleName}`,
  ...(message && { message: expect.stringContaining(message) }),
});
