import { classWith } from './assemble.js';

/** `outcome` is 'ok', or the error's class and part of its message. */
export interface Case {
  label: string;
  bytes: Uint8Array;
  outcome: string;
}

export const codeCases: Case[] = [];

const [inferred, checked, both] = [[49], [61], [49, 61]];

/** Adds a case for each version. A bare `reason` is that of a VerifyError. */
function rule(label, versions, header, text, reason, { change = (_code) => {}, ...options } = {}) {
  for (const version of versions) {
    const builder = classWith(header, text, { version, ...options });
    change(builder.file.methods[0].attribute('Code'));
    const outcome = /^ok$|Error:/.test(reason) ? reason : `VerifyError: ${reason}`;
    codeCases.push({ label: `${label} (v${version})`, bytes: builder.toBytes(), outcome });
  }
}

const f = 'static f()V';
const operand = 'Bad type on operand stack';
const local = 'Bad local variable type';
const superInit = 'invokespecial Object <init> ()V';
const zeros = (count) => '0 '.repeat(count);
const stackMap = (...bytes) => ({
  change: (code) => code.setAttribute('StackMapTable', Uint8Array.from(bytes)),
});

// prettier-ignore
{
  // Static constraints hold even where nothing reaches.
  rule('an unknown opcode', both, f, 'return, raw 203', 'Bad instruction');
  rule('a cut-off instruction', both, f, 'raw 17 0', 'Bad instruction');
  rule('wide before the wrong opcode', both, f, 'raw 196 96 0 0, return', 'Bad instruction');
  rule('a local past max_locals', both, f, 'return, iload 8', 'Illegal local variable number');
  rule('a long in the last local', both, f, 'lconst_0, lstore 7, return', 'Illegal local');
  rule('a jump into an instruction', both, f, 'raw 167 0 1', 'Illegal target');
  rule('a jump before the code', both, f, 'raw 167 255 255', 'Illegal target');
  rule('ldc of a long', both, f, 'ldc long, return', 'Illegal type at constant pool');
  rule('ldc2_w of a string', both, f, 'ldc2_w text, return', 'Illegal type at constant pool');
  rule('ldc of a class too early', [48], f, 'ldc class T, return', 'Illegal type');
  rule('ldc of a class', both, f, 'ldc class T, return', 'ok');
  rule('new of an array', both, f, 'new [I, return', 'Illegal new');
  rule('newarray of no type', both, f, 'iconst_0, newarray 3, return', 'Illegal primitive');
  rule('256 dimensions', both, f, `iconst_0, anewarray ${'['.repeat(255)}I, return`, 'too many dim');
  rule('more counts than dimensions', both, f, 'iconst_0, dup, multianewarray [I 2, return', 'Illegal dim');
  rule('no counts', both, f, 'multianewarray [I 0, return', 'Illegal dimension');
  rule('a virtual call of <init>', both, f, 'aconst_null, invokevirtual T <init> ()V, return', 'internal');
  rule('an interface Methodref', both, f, 'aconst_null, invokeinterface Runnable run ()V class, return', 'Illegal type');
  rule('a static interface call too early', [51], f, 'invokestatic Runnable f ()V interface, return', 'Illegal type');
  rule('a static interface call', [52], f, 'invokestatic Runnable f ()V interface, return', 'ok');
  const call = 'aconst_null, invokeinterface Runnable run ()V, return';
  rule('a wrong argument count', both, f, call, 'args count', { change: ({ code }) => (code[4] = 2) });
  rule('a nonzero fourth byte', both, f, call, 'must be zero', { change: ({ code }) => (code[5] = 1) });
  const padded = 'iconst_0, tableswitch a a, a:, frame, return';
  const pad = { change: ({ code }) => (code[2] = 1) };
  rule('nonzero switch padding', [49, 50], f, padded, 'Nonzero padding', pad);
  rule('free switch padding', [51], f, padded, 'ok', pad);
  const pair = `${zeros(7)} 27`;
  rule('equal switch keys', both, f, `iconst_0, raw 171 ${zeros(5)} 27 0 0 0 2 ${pair} ${pair}, frame, return`, 'Bad lookupswitch');
  rule('a handler inside an instruction', both, f, 'a:, raw 16, b:, raw 0, return, catch a b b', 'ClassFormatError: Illegal exception table');

  // The stack and the locals.
  rule('underflow', both, f, 'pop, return', 'underflow');
  rule('overflow', both, f, 'limits 1 0, lconst_0, return', 'overflow');
  rule('overflow by dup', both, f, 'limits 1 0, iconst_0, dup, return', 'overflow');
  rule('falling off the end', both, f, 'nop', 'end');
  rule('a float for an int', both, f, 'fconst_0, ineg, return', operand);
  rule('two ints for a long', both, f, 'iconst_0, iconst_0, lneg, return', operand);
  rule('half a long for an int', both, f, 'lconst_0, ineg, return', operand);
  rule('an int for a reference', both, f, 'iconst_1, astore_0, return', operand);
  rule('an unset local', both, f, 'aload_0, return', local);
  rule('iinc of a reference', both, 'f()V', 'iinc 0 1, return', local);
  rule('a long with its top overwritten', both, 'static f(J)V', 'iconst_0, istore_1, lload_0, return', local);
  rule('a long with its bottom overwritten', both, f, 'lconst_0, lstore_1, lconst_0, lstore_0, lload_1, return', local);
  rule('a wide local', both, f, 'limits 2 400, dconst_0, dstore 300, dload 300, return', 'ok');
  for (const text of ['lconst_0, pop', 'lconst_0, dup', 'lconst_0, iconst_0, swap', 'lconst_0, iconst_0, pop2',
    'lconst_0, iconst_0, dup_x1', 'lconst_0, iconst_0, dup2_x1', 'lconst_0, iconst_0, lconst_0, dup2_x2']) {
    rule(text, both, f, `${text}, return`, 'would split');
  }
  rule('dup_x2 over a long', both, f, 'lconst_0, fconst_0, dup_x2, fneg, pop, lneg, pop2, fneg, return', 'ok');
  rule('dup2_x1 of a double', both, f, 'iconst_0, dconst_0, dup2_x1, pop2, ineg, pop, dneg, return', 'ok');

  // Arrays, returns and assignment.
  rule('iaload of floats', both, 'static f([F)V', 'aload_0, iconst_0, iaload, return', operand);
  rule('aaload of ints', both, 'static f([I)V', 'aload_0, iconst_0, aaload, return', operand);
  rule('caload of shorts', both, 'static f([S)V', 'aload_0, iconst_0, caload, return', operand);
  rule('baload of booleans', both, 'static f([Z)I', 'aload_0, iconst_0, baload, ireturn', 'ok');
  rule('aaload of arrays', both, 'static f([[I)[I', 'aload_0, iconst_0, aaload, areturn', 'ok');
  rule('aaload of null', both, 'static f()LT;', 'aconst_null, iconst_0, aaload, areturn', 'ok');
  rule('aastore of an int', both, 'static f([LT;)V', 'aload_0, iconst_0, dup, aastore, return', operand);
  rule('arraylength of an object', both, 'f()V', 'aload_0, arraylength, return', operand);
  rule('a value from a void method', both, f, 'iconst_0, ireturn', 'does not expect a return value');
  rule('no value from an int method', both, 'static f()I', 'return', 'expects a return value');
  rule('athrow of a string', both, f, 'ldc text, athrow', operand);
  rule('catching a string', both, f, 'a:, return, b:, frame / String, return, catch a b b String', 'Catch type');
  for (const [from, to, outcome, versions = both] of [
    ['LInteger;', 'LNumber;', 'ok'],
    ['LNumber;', 'LInteger;', 'Bad return type'],
    ['LMissing;', 'LRunnable;', 'ok'],
    ['LMissing;', 'LObject;', 'ok'],
    ['LMissing;', 'LNumber;', 'NoClassDefFoundError: Missing'],
    ['LRunnable;', 'LNumber;', 'Bad return type'],
    ['[[LInteger;', '[[LNumber;', 'ok'],
    ['[[I', '[LObject;', 'ok'],
    ['[I', '[LObject;', 'Bad return type'],
    ['[B', '[I', 'Bad return type'],
    ['[[B', '[[Z', 'Bad return type'],
    ['[LT;', '[I', 'Bad return type'],
    ['LObject;', '[I', 'Bad return type'],
    ['[I', 'LCloneable;', 'ok'],
    ['[LT;', 'LRunnable;', 'Bad return type'],
    ['[I', 'LRunnable;', 'Bad return type', checked],
    ['[I', 'LRunnable;', 'ok', inferred],
  ]) {
    rule(`${from} as ${to}`, versions, `static f(${from})${to}`, 'aload_0, areturn', outcome);
  }

  // Uninitialised objects.
  rule('an object made and used', both, 'static f()LObject;', `new Object, dup, ${superInit}, areturn`, 'ok');
  rule('returning a new object', both, 'static f()LObject;', 'new Object, areturn', 'Bad return type');
  rule('casting a new object', both, f, 'new Object, checkcast T, return', operand);
  rule('locking a new object', checked, f, 'new Object, monitorenter, return', 'ok');
  rule('locking a new object', inferred, f, 'new Object, monitorenter, return', operand);
  rule("another class's constructor", both, f, `new T, ${superInit}, return`, 'wrong <init>');
  rule('constructing twice', both, f, `new Object, dup, ${superInit}, ${superInit}, return`, 'invoking <init>');
  rule('no super()', both, '<init>()V', 'return', 'must call super()');
  rule('an unrelated super()', both, '<init>()V', 'aload_0, invokespecial String <init> ()V, return', 'Bad <init>');
  rule('super() on one path', inferred, '<init>(I)V', `iload_1, ifeq a, aload_0, ${superInit}, a:, return`, 'must call super()');
  rule('a frame that forgets this', checked, '<init>()V', 'goto a, a:, frame, return', 'not yet initialized');
  const early = (access) => `aload_0, ${access}, aload_0, ${superInit}, return`;
  rule('an own field before super()', both, '<init>()V', early('iconst_0, putfield T own I'), 'ok');
  rule('another field before super()', both, '<init>()V', early('iconst_0, putfield T other I'), operand);
  rule('a read before super()', both, '<init>()V', early('getfield T own I'), operand);
  const guarded = (handler) => `a:, aload_0, ${superInit}, b:, return, c:, ${handler}, catch a b c`;
  rule('catching from super()', checked, '<init>()V', guarded('frame uninitializedThis / Throwable, athrow'), 'exception handler');
  rule('returning after super() threw', inferred, '<init>()V', guarded('return'), 'must call super()');
  rule('a new object on a backward branch', checked, f, 'n:, new T, a:, frame / @n, nop, goto a', 'ok');
  rule('a new local on a backward branch', checked, f, 'n:, new T, astore_0, a:, frame @n, nop, iconst_0, ifeq a, return', 'ok');
  rule('this on a backward branch', checked, '<init>()V', 'a:, frame uninitializedThis, nop, goto a', 'ok');
  rule('an earlier object of one new on the stack', checked, f, 'return, n:, frame / @n, new T, return', 'ok');
  rule('an earlier object of one new in a local', checked, f, 'return, n:, frame @n, new T, aload_0, return', 'ok');
  rule('a new object on a backward branch', inferred, f, 'new T, a:, nop, goto a', 'ok');

  // Protected members and invokespecial.
  const filter = { superName: 'java/io/FilterInputStream' };
  const readIn = 'getfield java/io/FilterInputStream in Ljava/io/InputStream;, return';
  const clone = 'invokevirtual Object clone ()LObject;, return';
  rule('a protected field of this', both, 'f()V', `aload_0, ${readIn}`, 'ok', filter);
  rule('a protected field of another', both, 'f(Ljava/io/FilterInputStream;)V', `aload_1, ${readIn}`, 'protected', filter);
  rule('clone of another', both, f, `ldc text, ${clone}`, 'protected');
  rule('clone of an array', both, 'static f([I)V', `aload_0, ${clone}`, 'ok');
  rule('finalize of an array', both, 'static f([I)V', 'aload_0, invokevirtual Object finalize ()V, return', 'protected');
  rule('a protected constructor', both, f, 'new ClassLoader, invokespecial ClassLoader <init> ()V, return', 'protected', { superName: 'java/lang/ClassLoader' });
  rule('invokespecial on another object', both, f, 'ldc text, invokespecial Object hashCode ()I, return', operand);
  rule('invokespecial of a stranger', checked, 'f()V', 'aload_0, invokespecial String length ()I, return', 'Bad invokespecial');
  rule('invokespecial of a stranger', inferred, 'f()V', 'aload_0, invokespecial String length ()I, return', 'nonvirtual');
  const list = { interfaces: ['java/util/List'] };
  rule('a direct superinterface', checked, 'f()V', 'aload_0, invokespecial java/util/List size ()I interface, return', 'ok', list);
  rule('an indirect superinterface', checked, 'f()V', 'aload_0, invokespecial java/util/Collection size ()I interface, return', 'direct', list);

  // Stack maps.
  rule('a target with no frame', checked, f, 'goto a, a:, return', 'Expecting a stackmap frame');
  rule('falling back on inference', [50], f, 'goto a, a:, return', 'ok');
  rule('inference that fails too', [50], f, 'goto a, a:, pop, return', 'underflow');
  rule('dead code with no frame', checked, f, 'return, return', 'Expecting a stack map frame');
  rule('dead code that is wrong', inferred, f, 'return, pop', 'ok');
  rule('a frame that invents a reference', checked, 'static f(I)V', 'goto a, a:, frame T, return', 'branch target');
  rule('falling into a wrong frame', checked, 'static f(I)V', 'nop, frame T, return', 'does not match');
  rule('a frame of another depth', checked, f, 'iconst_0, goto a, a:, frame, return', 'sizes differ');
  rule('popping top', checked, f, 'iconst_0, frame / top, pop, return', operand);
  const store = (end) => `a:, iconst_0, istore_0, ${end}, c:, frame T / Throwable, athrow, catch a b c`;
  rule('a handler that ends with a store', both, 'f()V', store('b:, return'), 'ok');
  rule('a handler that outlasts a store', checked, 'f()V', store('return, b:'), 'exception handler');
  rule('jsr with stack maps', [51], f, 'jsr a, return, a:, frame / top, return', 'Subroutines');
  const malformed = (what) => `ClassFormatError: StackMapTable format error: ${what}`;
  rule('an empty StackMapTable', checked, f, 'return', 'ok', stackMap());
  rule('a reserved frame type', [50, 61], f, 'return', malformed('reserved'), stackMap(0, 1, 128));
  rule('chopping too much', [50], f, 'return', 'ok', stackMap(0, 1, 250, 0, 0));
  rule('chopping too much', checked, f, 'return', malformed('bad chop'), stackMap(0, 1, 250, 0, 0));
  rule('a short StackMapTable', [50, 61], f, 'return', malformed('access beyond'), stackMap(0, 2, 0));
  rule('a long StackMapTable', [50, 61], f, 'return', malformed('wrong attribute size'), stackMap(0, 0, 0));
  rule('a frame past the code', checked, f, 'return', 'bad offset', stackMap(0, 1, 5));
  rule('uninitialized with no new', checked, f, 'a:, return, frame @a, return', malformed('bad offset'));
  rule('uninitialized with no new', [50], f, 'a:, return, frame @a, return', 'ok');
  rule('a frame past the code', [50], f, 'return', 'ok', stackMap(0, 1, 5));
  rule('a frame that names no class', [50, 61], f, 'return', malformed('bad class'), stackMap(0, 1, 64, 7, 0, 1));
  rule('a frame past max_locals', [50], f, 'limits 0 1, return, frame long, return', 'ok');
  rule('a frame past max_locals', checked, f, 'limits 0 1, return, frame long, return', malformed('bad type array'));

  // Merges.
  const either = 'iload_0, ifeq a, aload_1, goto b, a:, aload_2, b:, areturn';
  rule('a common superclass', inferred, 'static f(ILInteger;LLong;)LNumber;', either, 'ok');
  rule('no more than is common', inferred, 'static f(ILInteger;LLong;)LLong;', either, 'Bad return type');
  rule('arrays of a common superclass', inferred, 'static f(I[LInteger;[LLong;)[LNumber;', either, 'ok');
  rule('arrays of different depth', inferred, 'static f(I[[I[LLong;)[LObject;', either, 'ok');
  rule('arrays of different primitives', inferred, 'static f(I[I[B)[I', either, 'Bad return type');
  rule('merging a missing class', inferred, 'static f(ILLong;LMissing;)LObject;', either, 'NoClassDefFoundError: Missing');
  rule('stacks of different height', inferred, f, 'iconst_0, ifeq a, iconst_0, a:, return', 'stack height');
  rule('stacks of different types', inferred, f, 'fconst_0, iconst_0, ifeq a, f2i, a:, return', 'Mismatched stack');
  rule('a local spoilt by a loop', inferred, 'f()V', 'a:, aload_0, pop, iconst_0, istore_0, goto a', local);

  // Subroutines.
  const twice = 'aconst_null, astore_0, jsr s, aload_0, pop, iconst_0, istore_0, jsr s, iload_0, pop, return';
  rule('a local that a subroutine leaves alone', [45, 49, 50], f, `${twice}, s:, astore_1, ret 1`, 'ok');
  rule('a local that a subroutine writes', inferred, f, `${twice}, s:, astore_1, fconst_0, fstore_0, ret 1`, local);
  rule('a local that a subroutine reads', inferred, f, `${twice}, s:, astore_1, aload_0, pop, ret 1`, local);
  rule('loading a return address', inferred, f, 'jsr s, return, s:, astore_0, aload_0, return', local);
  rule('ret of an int', inferred, 'static f(I)V', 'ret 0', 'not a return address');
  rule('returning twice', inferred, f, 'jsr s, ret 0, s:, astore_0, ret 0', 'Illegal return from subroutine');
  rule('a recursive subroutine', inferred, f, 'jsr s, return, s:, astore_0, jsr s, ret 0', 'Recursive');
  rule('two rets', inferred, f, 'jsr s, return, s:, astore_0, iconst_0, ifeq a, ret 0, a:, ret 0', 'Multiple returns');
  rule('returning from two at once', inferred, f, 'jsr s, return, s:, astore_0, jsr t, pop, t:, astore_1, ret 0', 'ok');
  rule('leaving a subroutine by a jump', inferred, f, 'a:, jsr s, return, s:, pop, goto a', 'ok');
  rule('returning past the end', inferred, f, 'goto a, s:, astore_0, ret 0, a:, jsr s', 'end of the code');
  rule('a new object in a subroutine', inferred, f, `new Object, astore_0, jsr s, return, s:, aload_0, ${superInit}, return`, local);
}
