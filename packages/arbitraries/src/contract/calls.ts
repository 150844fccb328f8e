import { InitState, KlassField, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Access, ClassBuilder, Op, ReferenceKind } from '@zerospot/classfile';
import { callResolution, type Resolution } from '@zerospot/interpreter';
import { Adapter, Bytecode, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { construct } from '../box.js';
import { BOX, OBJECT, PRIMITIVES, stackTypeOf } from '../types.js';
import { same } from '../same.js';
import { type Bench, output, type Stages } from './bench.js';
import { addEntryCase } from './entries.js';
import { narrowed, sampleOf } from './values.js';

const NULL_POINTER = 'NullPointerException';

function adapterCall(bench: Bench, bytecode: Bytecode, hasAppendix: boolean): void {
  const site = `(${OBJECT}J)J`;
  const target = hasAppendix ? `(${OBJECT}J${OBJECT})J` : site;
  bench.test.file.majorVersion = 51;
  bench.define('target', target, (code) => {
    output(code.load('A', 0), OBJECT);
    if (hasAppendix) output(code.load('A', 3), OBJECT);
    code.load('J', 1).op(Op.lneg).return('J');
  });
  const bootstrap = {
    referenceKind: ReferenceKind.invokeStatic,
    className: 'Test',
    name: 'link',
    descriptor: '()V',
  };
  bench.apply('f', `(J${OBJECT}J)J`, (code) => {
    if (bytecode === Bytecode.fast_invokehandle)
      code.invoke(Op.invokevirtual, 'java/lang/Object', 'invokeExact', '(J)J');
    else code.invokedynamic({ name: 'site', descriptor: site, bootstrap });
    code.op(Op.ladd);
  });
  let resolution: Resolution | undefined = undefined;
  bench.load([], { resolve: ({ name }) => (name === 'f' ? resolution : undefined) });

  const { arena, heap } = bench.harness;
  const adapter = arena.metadata.allocate(Adapter.size);
  const root = hasAppendix ? heap.newRoot(0) : 0;
  arena.i32[adapter + Adapter.method] = bench.method('Test.target');
  arena.i32[adapter + Adapter.appendix] = root;
  resolution = callResolution(bytecode, bytecode === Bytecode.fast_invokehandle ? 3 : 0, adapter);
  for (let round = 0; round < 3; round++) {
    // The collector may move the appendix, so each call reads the root.
    const [first, appendix] = [bench.newObject(), bench.newObject()];
    if (hasAppendix) arena.i32[root] = appendix;
    same(bench.call('f', 100n, first, 1n), 99n, 'the result');
    same(bench.output, hasAppendix ? [first, appendix] : [first], 'the references passed');
  }
  bench.expect('f', [100n, 0, 1n], bytecode === Bytecode.fast_invokehandle ? NULL_POINTER : 99n);
}

function frameCases(add: Stages): void {
  add.calls('a call builds a frame over its arguments', (bench) => {
    const types = ['I', 'J', 'F', OBJECT, 'D'];
    const descriptor = `(${types.join('')})V`;
    bench.define('stop', '(I)V');
    bench.define('callee', descriptor, (code) => {
      code
        .push(3)
        .store('I', 8)
        .push(4)
        .push(5)
        .invoke(Op.invokestatic, 'Test', 'stop', '(I)V')
        .return();
    });
    bench.apply('caller', `(I${types.join('')})I`, (code) =>
      code.invoke(Op.invokestatic, 'Test', 'callee', descriptor),
    );
    bench.load([], { natives: { 'Test.stop(I)V': () => {} } });
    const values = types.map((type, index) => sampleOf(bench, type, index));
    bench.expect('caller', [9, ...values], 9);
    bench.start('caller', 9, ...values);
    bench.until(Trap.native);
    const { frame } = bench;
    const { i32, i64, f32, f64 } = bench.harness.arena;
    const at = (local: number): number => frame.localAddress(local);
    same(
      [i32[at(0)], i64[at(2) >> 1], f32[at(3)], i32[at(4)], f64[at(6) >> 1]],
      values,
      'the parameters',
    );
    same(
      [frame.method, frame.localCount, frame.local(8), frame.monitorCount],
      [bench.method('Test.callee'), 9, 3, 0],
      'the frame',
    );
    same(
      [frame.operandCount, frame.operand(0), frame.operand(1), bench.bci],
      [2, 4, 5, 5],
      'the operands and bci',
    );
    same(bench.threadField(ThreadField.callee), bench.method('Test.stop'), 'the callee');
    const caller = frame.next!.asInterpreterFrame();
    same(
      [caller.operandCount, caller.operand(0), caller.next!.isEntryFrame()],
      [1, 9, true],
      'the caller',
    );
  });

  add.calls('a frame that does not fit raises Trap.stackOverflow', (bench) => {
    bench.define('callee', '(I)I', (code) =>
      code.load('I', 0).store('I', 20).load('I', 20).return('I'),
    );
    bench.apply('caller', '(I)I', (code) => code.invoke(Op.invokestatic, 'Test', 'callee', '(I)I'));
    bench.load();
    const { stack } = bench.harness;
    const { base } = stack;
    bench.start('caller', 7);
    bench.until(Trap.resolve);
    const { sp } = stack;
    bench.expect('caller', [7], 7);
    stack.base = sp - bench.i32[bench.method('Test.callee') + MethodField.frameUnits];
    bench.expectWith([], 'caller', [7], 7);
    stack.base += Word.units;
    bench.start('caller', 7);
    bench.until(Trap.stackOverflow);
    same(
      [stack.sp, bench.threadField(ThreadField.callee)],
      [sp, bench.method('Test.callee')],
      'sp and the callee',
    );

    // The runtime moves the stack, and the entry is tried again.
    stack.moveTo(base, 100);
    same([bench.finish(), bench.ticks], [7, 2], 'the result and the ticks');
  });

  add.objects('endless recursion overflows the stack', (bench) => {
    bench.apply('f', '(J)J', (code) => code.invoke(Op.invokestatic, 'Test', 'f', '(J)J'));
    bench.load([], { stackWords: 500 });
    bench.expectWith([Trap.stackOverflow], 'f', [1n], 'StackOverflowError');
  });

  add.objects(
    'a static of a class that is being initialised is open only to the initialising thread',
    (bench) => {
      bench.test.field(Access.static, 'count', 'I');
      bench.test.defaultConstructor();
      bench.define('one', '()I', (code) => code.push(1).return('I'));
      bench.define('stop', '()V');
      bench.define('bump', '()V', (code) => {
        construct(code, 'Test').op(Op.pop).field(Op.getstatic, 'Test', 'count', 'I');
        code
          .invoke(Op.invokestatic, 'Test', 'one', '()I')
          .op(Op.iadd)
          .field(Op.putstatic, 'Test', 'count', 'I')
          .return();
      });
      bench.define('<clinit>', '()V', (code) => {
        for (let round = 0; round < 3; round++) {
          code
            .invoke(Op.invokestatic, 'Test', 'bump', '()V')
            .invoke(Op.invokestatic, 'Test', 'stop', '()V');
        }
        code.return();
      });
      bench.apply('count', '()I', (code) => code.field(Op.getstatic, 'Test', 'count', 'I'));
      bench.load([], { natives: { 'Test.stop()V': () => {} } });
      const { harness } = bench;
      const klass = bench.klass('Test');
      bench.start('count');
      bench.until(Trap.native);
      harness.serve(Trap.native);
      bench.traps = [];
      bench.until(Trap.native);
      // Only the initialiser's own two calls are new.
      bench.expectTraps(Trap.resolve, Trap.resolve, Trap.native);
      harness.serve(Trap.native);
      bench.until(Trap.resolve);
      harness.serve(Trap.resolve);
      bench.until(Trap.native);
      harness.serve(Trap.native);
      same(
        [bench.finish(), bench.i32[klass + KlassField.initState]],
        [3, InitState.initialized],
        'the count and state',
      );

      bench.start('bump');
      bench.until(Trap.resolve);
      same(
        [bench.frame.method, bench.bci],
        [bench.method('Test.bump'), 0],
        'where a guarded instruction traps',
      );
    },
  );
}

function selectionCases(add: Stages): void {
  for (const [op, owner] of [
    [Op.invokevirtual, 'Box'],
    [Op.invokeinterface, 'Shape'],
  ] as const) {
    add.objects(op === Op.invokevirtual ? 'invokevirtual' : 'invokeinterface', (bench) => {
      bench.apply('f', `(IL${owner};I)I`, (code) =>
        code.invoke(op, owner, 'area', '(I)I').op(Op.iadd),
      );
      bench.load();
      const [box, subBox] = [bench.newObject(), bench.newObject('SubBox')];
      bench.expectWith([], 'f', [100, box, 5], 106);
      bench.start('f', 100, subBox, 5);
      bench.until(op === Op.invokevirtual ? Trap.vtableMiss : Trap.selectorMiss);
      same(
        [bench.bci, bench.frame.operandCount, bench.threadField(ThreadField.callee)],
        [3, 3, 0],
        'at the miss',
      );
      same(bench.finish(), 112, 'the result');
      bench.expectWith([], 'f', [100, box, 6], 107);
      bench.expectWith([], 'f', [100, subBox, 6], 114);
      bench.expectWith([Trap.nullPointer], 'f', [100, 0, 6], NULL_POINTER);
    });
  }

  add.objects('a call with one possible target checks its receiver', (bench) => {
    bench.apply('f', `(${BOX}II)I`, (code) => code.invoke(Op.invokevirtual, 'Box', 'mix', '(II)I'));
    bench.load();
    bench.expectWith([], 'f', [bench.newObject(), 3, 2], 12);
    bench.expectWith([Trap.nullPointer], 'f', [0, 3, 2], NULL_POINTER);
  });

  add.objects('invokeinterface on an object that has no such method', (bench) => {
    const blank = new ClassBuilder('Blank', { interfaces: ['Shape'] });
    bench.apply('f', `(${OBJECT}I)I`, (code) =>
      code.invoke(Op.invokeinterface, 'Shape', 'area', '(I)I'),
    );
    bench.load([blank]);
    bench.expectWith(
      [Trap.selectorMiss],
      'f',
      [bench.newObject('Blank'), 1],
      'AbstractMethodError',
    );
    bench.expectWith(
      [Trap.selectorMiss],
      'f',
      [bench.newObject('Test'), 1],
      'IncompatibleClassChangeError',
    );
  });

  add.objects('an abstract method traps when it is entered', (bench) => {
    bench.define('callee', '(I)I');
    bench.apply('f', '(I)I', (code) => code.invoke(Op.invokestatic, 'Test', 'callee', '(I)I'));
    bench.load();
    bench.setKind('Test.callee', MethodKind.abstract);
    bench.expectWith([Trap.abstractMethod], 'f', [1], 'AbstractMethodError');
  });

  for (const bytecode of [Bytecode.fast_invokedynamic, Bytecode.fast_invokehandle]) {
    add.objects(`${Bytecode[bytecode]} with an appendix`, (bench) =>
      adapterCall(bench, bytecode, true),
    );
    add.objects(`${Bytecode[bytecode]} with no appendix`, (bench) =>
      adapterCall(bench, bytecode, false),
    );
  }
}

function kindCases(add: Stages): void {
  add.calls('the call stub enters an empty method, and a native', (bench) => {
    bench.define('empty', '(JI)V', (code) => code.return());
    bench.define('native', '(JI)J');
    bench.define('lockedNative', '(JI)J', undefined, Access.synchronized);
    const sum = (a: bigint, b: number): bigint => a + BigInt(b);
    bench.load([], { natives: { 'Test.native(JI)J': sum, 'Test.lockedNative(JI)J': sum } });
    bench.expectWith([], 'empty', [1n, 2], undefined);
    bench.expectWith([Trap.native], 'native', [1n, 2], 3n);
    bench.expectWith([Trap.native], 'lockedNative', [1n, 2], 3n);
  });

  for (const [kind, descriptor, values, result] of [
    [MethodKind.java_lang_math_pow, '(DD)D', [2, 10], 1024],
    [MethodKind.bitCast, '(F)I', [1], 0x3f80_0000],
  ] as const) {
    const enter = (bench: Bench): void => {
      bench.define('intrinsic', descriptor);
      bench.load();
      bench.setKind('Test.intrinsic', kind);
      bench.expectWith([], 'intrinsic', values, result);
      same(bench.ticks, 0, 'ticks');
    };
    addEntryCase(add.intrinsics, kind, enter, `the call stub enters ${MethodKind[kind]}`);
  }

  add.objects('an empty method takes no frame, unless its kind is declined', (bench) => {
    bench.apply('f', `(I${BOX}JI)I`, (code) =>
      code.invoke(Op.invokevirtual, 'Box', 'nothing', '(JI)V'),
    );
    bench.load();
    bench.expectWith([], 'f', [5, bench.newObject(), 1n, 2], 5);
    same(bench.ticks, bench.declined.has(MethodKind.empty) ? 2 : 1, 'ticks');
  });

  for (const type of [...PRIMITIVES, BOX]) {
    add.objects(`the getter of Box.plain${type[0]}`, (bench) => {
      const onStack = stackTypeOf(type);
      bench.apply('put', `(${BOX}${onStack})V`, (code) =>
        code.field(Op.putfield, 'Box', `plain${type[0]}`, type),
      );
      bench.apply('get', `(I${BOX})I`, (code) =>
        output(code.invoke(Op.invokevirtual, 'Box', `get${type[0]}`, `()${type}`), type),
      );
      bench.load();
      const [box, value] = [bench.newObject(), sampleOf(bench, onStack, 1)];
      bench.call('put', box, value);
      bench.expect('get', [5, box], 5);
      same(bench.output, [narrowed(type, value)], 'the value');
      const accessor = 'JD'.includes(type) ? MethodKind.accessor_wide : MethodKind.accessor;
      const isAccessor =
        bench.mode !== 'unrewritten' && !'ZBCS'.includes(type) && !bench.declined.has(accessor);
      same(bench.ticks, isAccessor ? 1 : 2, 'ticks');
      const kind = bench.harness.interpreter.methodKind(bench.method(`Box.get${type[0]}`));
      same(MethodKind[kind], MethodKind[isAccessor ? accessor : MethodKind.zerolocals], 'the kind');
    });
  }

  add.calls('a counted method traps at its limit', (bench) => {
    bench.define('callee', '(I)I', (code) => code.load('I', 0).op(Op.ineg).return('I'));
    bench.apply('f', '(I)I', (code) => code.invoke(Op.invokestatic, 'Test', 'callee', '(I)I'));
    bench.load();
    bench.expect('f', [1], -1);
    const { i32 } = bench;
    const callee = bench.method('Test.callee');
    bench.setKind('Test.callee', MethodKind.counted);
    i32[callee + MethodField.countedKind] = MethodKind.zerolocals;
    i32[callee + MethodField.invocationLimit] = 2;
    bench.expectWith([], 'f', [2], -2);
    bench.expectWith([], 'f', [3], -3);
    bench.start('f', 4);
    bench.until(Trap.counterOverflow);
    same(
      [bench.threadField(ThreadField.callee), i32[callee + MethodField.invocationCount]],
      [callee, 2],
      'the callee and count',
    );
    i32[callee + MethodField.invocationLimit] = -1;
    same(
      [bench.finish(), i32[callee + MethodField.invocationCount]],
      [-4, 3],
      'the result and count',
    );
  });

  addEntryCase(
    add.intrinsics,
    MethodKind.java_lang_math_sqrt,
    (bench) => {
      bench.define('root', '(D)D', (code) => code.load('D', 0).op(Op.dneg).return('D'));
      bench.apply('f', '(D)D', (code) => code.invoke(Op.invokestatic, 'Test', 'root', '(D)D'));
      bench.load([], { natives: { 'Test.root(D)D': () => 0.5 } });
      const redirect = (kind: MethodKind, as: MethodKind): void =>
        bench.interpreters.forEach((each) => each.setEntryForKind(kind, each.entryForKind(as)));
      bench.expect('f', [9], -9);
      bench.setKind('Test.root', MethodKind.java_lang_math_sqrt);
      bench.expect('f', [9], 3);
      // A backend need not keep the kinds that it cannot decline in its table.
      const lacks = (kind: MethodKind): boolean =>
        bench.interpreters.some((each) => each.entryForKind(kind) === undefined);
      if (lacks(MethodKind.zerolocals) || lacks(MethodKind.native)) return;
      redirect(MethodKind.java_lang_math_sqrt, MethodKind.zerolocals);
      bench.expect('f', [9], -9);

      bench.setKind('Test.f', MethodKind.java_lang_math_sqrt);
      bench.setKind('Test.root', MethodKind.zerolocals);
      redirect(MethodKind.zerolocals, MethodKind.native);
      bench.expect('f', [9], 0.5);
    },
    'setEntryForKind makes one kind enter as another does',
  );
}

/** Calls, frames, and the kinds of ordinary methods. */
export function callCases(add: Stages): void {
  frameCases(add);
  selectionCases(add);
  kindCases(add);
}
