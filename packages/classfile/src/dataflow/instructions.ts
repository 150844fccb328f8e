import type { Code, ExceptionHandler } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import type { MemberReference } from '../constant-pool.js';
import { ArrayType, ConstantTag, Op, Type } from '../constants.js';
import { opcodes } from '../opcodes.js';
import { localIndex, shuffle, u2 } from './bytecode.js';
import type { FlowContext } from './context.js';
import { badOperand, Frame } from './frame.js';
import { isReturnAddress, isWide, primitiveType } from './types.js';

const badLocal = 'Bad local variable type';

/** The element types of `iaload` to `saload`, and of `iastore` to `sastore`. */
const elementLetters = 'IJFDABCS';
/** The element types of `newarray`. */
const newArrayLetters = 'ZCFDBSIJ';

/**
 * What each instruction needs of the frame and does to it (JVMS §4.10.1.9). Type checking, type
 * inference and the computing of stack maps share these rules, and differ in how they follow control.
 */
export abstract class InstructionRules extends Frame {
  protected readonly code: Uint8Array;
  /** At the start of each instruction, the start of the next; elsewhere 0. */
  protected readonly successors: readonly number[];

  constructor(context: FlowContext, method: Member, body: Code) {
    super(context, method, body);
    this.code = body.code;
    this.successors = context.checkCode(method, body);
    for (const handler of body.exceptionTable) {
      this.bci = handler.handlerPc;
      const reason = 'Catch type is not a subclass of Throwable';
      const caught = this.caughtBy(handler);
      if (caught !== this.throwable) context.require(this, caught, this.throwable, reason);
      else if (handler.catchType !== 0) context.preload(this, caught);
    }
    this.bci = 0;
  }

  /** A constructor may throw before or after it has initialised its object, so this is told of both. */
  protected abstract flowToHandlers(): void;

  protected caughtBy({ catchType }: ExceptionHandler): Type {
    return catchType === 0 ? this.throwable : this.context.classAt(catchType);
  }

  private get throwable(): Type {
    return this.types.named('java/lang/Throwable');
  }

  /** Applies the instruction at `this.bci`, by its plain opcode. It does not jump. */
  protected execute(opcode: Op): void {
    const { code, bci, context, types } = this;
    switch (opcode) {
      case Op.aconst_null:
        return this.push(Type.null);
      case Op.ldc:
        return this.push(this.constantType(code[bci + 1]));
      case Op.ldc_w:
      case Op.ldc2_w:
        return this.push(this.constantType(u2(code, bci + 1)));
      case Op.iload:
      case Op.lload:
      case Op.fload:
      case Op.dload:
        return this.push(this.primitiveLocal(Type.int + (opcode - Op.iload)));
      case Op.aload: {
        const type = this.local(localIndex(code, bci));
        if (type < Type.uninitialized) this.unexpected(badLocal, type, 'a reference');
        return this.push(type);
      }
      case Op.iinc:
        return void this.primitiveLocal(Type.int);
      case Op.istore:
      case Op.lstore:
      case Op.fstore:
      case Op.dstore:
        return this.setLocal(localIndex(code, bci), this.pop(Type.int + (opcode - Op.istore)));
      case Op.astore: {
        const isAddress = context.infers && isReturnAddress(this.stack.at(-1) ?? Type.top);
        const type = isAddress ? this.popSlot() : this.popReference();
        return this.setLocal(localIndex(code, bci), type);
      }
      case Op.iaload:
      case Op.laload:
      case Op.faload:
      case Op.daload:
      case Op.aaload:
      case Op.baload:
      case Op.caload:
      case Op.saload:
        return this.push(this.popElement(elementLetters[opcode - Op.iaload]));
      case Op.iastore:
      case Op.lastore:
      case Op.fastore:
      case Op.dastore:
      case Op.aastore:
      case Op.bastore:
      case Op.castore:
      case Op.sastore: {
        const letter = elementLetters[opcode - Op.iastore];
        this.pop(letter === 'A' ? Type.object : primitiveType(letter));
        return void this.popElement(letter);
      }
      case Op.pop:
      case Op.dup:
      case Op.dup_x1:
      case Op.dup_x2:
      case Op.swap:
        return this.shuffle(opcode, 1);
      case Op.pop2:
      case Op.dup2:
      case Op.dup2_x1:
      case Op.dup2_x2:
        return this.shuffle(opcode, 2);
      case Op.if_acmpeq:
      case Op.if_acmpne:
        this.popIdentity();
        return this.popIdentity();
      case Op.monitorenter:
      case Op.monitorexit:
        return this.popIdentity();
      case Op.ifnull:
      case Op.ifnonnull:
        return void this.popReference();
      case Op.jsr:
      case Op.jsr_w:
      case Op.ret:
        if (!context.infers) this.fail('Subroutines are not allowed with stack maps');
        return;
      case Op.ireturn:
      case Op.lreturn:
      case Op.freturn:
      case Op.dreturn:
        return this.returns(this.pop(Type.int + (opcode - Op.ireturn)));
      case Op.areturn:
        return this.returns(this.popReference());
      case Op.return:
        if (this.thisUninitialized && this.method.name === '<init>') {
          this.fail('Constructor must call super() or this() before return');
        }
        return this.returns(Type.void);
      case Op.getstatic:
      case Op.putstatic:
      case Op.getfield:
      case Op.putfield:
        return this.accessField(opcode, u2(code, bci + 1));
      case Op.invokevirtual:
      case Op.invokespecial:
      case Op.invokestatic:
      case Op.invokeinterface:
        return this.invoke(opcode, u2(code, bci + 1));
      case Op.invokedynamic:
        return this.pushResult(this.popArguments(u2(code, bci + 1)));
      case Op.new:
        return this.push(Type.uninitialized + bci);
      case Op.newarray:
        this.pop(Type.int);
        return this.push(types.named(`[${newArrayLetters[code[bci + 1] - ArrayType.boolean]}`));
      case Op.anewarray:
        this.pop(Type.int);
        return this.push(types.arrayOf(context.classAt(u2(code, bci + 1))));
      case Op.multianewarray:
        for (let left = code[bci + 3]; left > 0; left--) this.pop(Type.int);
        return this.push(context.classAt(u2(code, bci + 1)));
      case Op.arraylength:
        this.popArray();
        return this.push(Type.int);
      case Op.athrow:
        return void this.pop(this.throwable);
      case Op.checkcast:
        this.pop(Type.object);
        return this.push(context.classAt(u2(code, bci + 1)));
      case Op.instanceof:
        this.pop(Type.object);
        return this.push(Type.int);
      default: {
        // The rest deal in primitives alone, so the opcode table says all.
        const { pops, pushes } = opcodes[opcode];
        for (let at = pops.length - 1; at >= 0; at--) this.pop(primitiveType(pops[at]));
        if (pushes !== '') this.push(primitiveType(pushes));
      }
    }
  }

  private constantType(index: number): Type {
    const { types } = this;
    const { pool } = this.context.file;
    switch (pool.tag(index)) {
      case ConstantTag.string:
        return types.named('java/lang/String');
      case ConstantTag.integer:
        return Type.int;
      case ConstantTag.float:
        return Type.float;
      case ConstantTag.long:
        return Type.long;
      case ConstantTag.double:
        return Type.double;
      case ConstantTag.class:
        return types.named('java/lang/Class');
      case ConstantTag.methodHandle:
        return types.named('java/lang/invoke/MethodHandle');
      case ConstantTag.methodType:
        return types.named('java/lang/invoke/MethodType');
      default:
        return types.ofDescriptor(pool.dynamic(index).descriptor);
    }
  }

  private primitiveLocal(expected: Type): Type {
    const index = localIndex(this.code, this.bci);
    const type = this.local(index);
    if (type !== expected) this.context.require(this, type, expected, badLocal);
    if (isWide(type) && this.local(index + 1) !== Type.secondHalf) {
      this.fail(`${badLocal}: half of the ${this.types.describe(type)} was overwritten`);
    }
    return type;
  }

  /** HotSpot's type checker lets an uninitialised object be compared and locked. */
  private popIdentity(): void {
    if (this.context.infers) this.pop(Type.object);
    else this.popReference();
  }

  private popArray(): Type {
    const type = this.popSlot();
    if (type !== Type.null && !this.types.isArray(type)) {
      this.unexpected(badOperand, type, 'an array');
    }
    return type;
  }

  /** Pops an index and an array of elements of that letter, and returns their type. */
  private popElement(letter: string): Type {
    this.pop(Type.int);
    const array = this.popArray();
    if (array === Type.null) return letter === 'A' ? Type.null : primitiveType(letter);
    const found = this.types.holdsReferences(array) ? 'A' : this.types.nameOf(array)[1];
    if (found !== letter && !(found === 'Z' && letter === 'B')) {
      this.unexpected(badOperand, array, `an array for ${opcodes[this.code[this.bci] as Op].name}`);
    }
    return this.types.componentOf(array);
  }

  /** @param moved how many slots from the top are dropped, copied or moved past the rest. */
  private shuffle(opcode: Op, moved: number): void {
    const { stack } = this;
    const base = stack.length - opcodes[opcode].pops.length;
    if (base < 0) this.fail('Operand stack underflow');
    if (stack[base] === Type.secondHalf || stack[stack.length - moved] === Type.secondHalf) {
      this.fail(`${badOperand}: ${opcodes[opcode].name} would split a long or double`);
    }
    if (stack.includes(Type.top, base)) this.unexpected(badOperand, Type.top, 'a value');
    if (opcode === Op.dup) stack.push(stack[base]);
    else stack.length = shuffle(opcode, stack, stack.length);
    this.checkDepth();
  }

  private returns(type: Type): void {
    const { returns } = this.signature;
    if (type === returns) return;
    if (type === Type.void) this.fail('Method expects a return value');
    if (returns === Type.void) this.fail('Method does not expect a return value');
    this.context.require(this, type, returns, 'Bad return type');
  }

  private accessField(opcode: Op, index: number): void {
    const { context } = this;
    const type = context.signatureAt(index).returns;
    const reads = opcode === Op.getstatic || opcode === Op.getfield;
    if (!reads) this.pop(type);
    if (opcode === Op.getfield && !context.heedsClasses) {
      this.pop(Type.object);
    } else if (opcode >= Op.getfield) {
      const field = context.file.pool.memberReference(index);
      const holder = context.classAt(field.classIndex);
      if (!reads && this.stack.at(-1) === Type.uninitializedThis && this.declares(holder, field)) {
        this.popSlot();
      } else {
        context.requireAccess(this, field, this.pop(holder));
      }
    }
    if (reads) this.push(type);
  }

  /** A constructor may set its class's own fields before it calls `super(…)`. */
  private declares(holder: Type, { name, descriptor }: MemberReference): boolean {
    const { file } = this.context;
    this.context.spend(this, file.fields.length >> 2);
    return holder === this.context.current && file.field(name, descriptor) !== undefined;
  }

  private invoke(opcode: Op, index: number): void {
    if (opcode === Op.invokestatic || (opcode !== Op.invokespecial && !this.context.heedsClasses)) {
      const result = this.popArguments(index);
      if (opcode !== Op.invokestatic) this.pop(Type.object);
      return this.pushResult(result);
    }
    const method = this.context.file.pool.memberReference(index);
    const holder = this.context.classAt(method.classIndex);
    const constructs = opcode === Op.invokespecial && method.name === '<init>';
    if (opcode === Op.invokespecial && !constructs) this.checkSpecialHolder(holder, method);
    const result = this.popArguments(index);
    if (constructs) this.construct(holder, method);
    else if (opcode === Op.invokevirtual)
      this.context.requireAccess(this, method, this.pop(holder));
    else if (opcode === Op.invokespecial) this.pop(this.context.current);
    else this.pop(holder);
    this.pushResult(result);
  }

  /** Returns the type of the result. */
  private popArguments(index: number): Type {
    const { parameters, returns } = this.context.signatureAt(index);
    for (let at = parameters.length - 1; at >= 0; at--) this.pop(parameters[at]);
    return returns;
  }

  private pushResult(type: Type): void {
    if (type !== Type.void) this.push(type);
  }

  private checkSpecialHolder(holder: Type, { className, tag }: MemberReference): void {
    const { context } = this;
    const { file } = context;
    if (context.infers || holder === context.current || className === file.superName) return;
    context.spend(this, file.interfaces.length);
    if (file.interfaces.some((index) => context.classAt(index) === holder)) return;
    context.require(this, context.current, holder, 'Bad invokespecial instruction');
    if (tag === ConstantTag.interfaceMethodref) {
      this.fail('Bad invokespecial instruction: the interface is not a direct superinterface');
    }
  }

  private construct(holder: Type, constructor: MemberReference): void {
    const { context } = this;
    const object = this.popReference();
    if (object === Type.uninitializedThis) {
      if (holder !== context.current && constructor.className !== context.file.superName) {
        this.fail('Bad <init> method call');
      }
    } else if (object < Type.uninitializedThis) {
      const created = context.classAt(u2(this.code, object - Type.uninitialized + 1));
      if (created !== holder) this.fail('Call to wrong <init> method');
      context.requireAccess(this, constructor, holder);
    } else {
      this.fail('Bad operand type when invoking <init>');
    }
    this.flowToHandlers();
    const wasUninitialized = this.thisUninitialized;
    this.initialize(object, object === Type.uninitializedThis ? context.current : holder);
    // A handler is never entitled to think that `super(…)` has succeeded.
    const isUninitialized = this.thisUninitialized;
    this.thisUninitialized = wasUninitialized;
    this.flowToHandlers();
    this.thisUninitialized = isUninitialized;
  }
}
