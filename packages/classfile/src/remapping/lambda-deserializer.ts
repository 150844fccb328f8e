// A compiler gives a class with serializable lambdas a method that finds each again by comparing
// names, as strings and even as hash codes. After a renaming it is made anew from its call sites.
import { ClassBuilder } from '../assembler/class-builder.js';
import type { CodeBuilder } from '../assembler/code-builder.js';
import type { ClassFile, Member } from '../class-file.js';
import { Op } from '../constants.js';
import { javaTypeName, parseMethodDescriptor } from '../descriptors.js';
import { FrameComputer } from '../frames/frame-computer.js';
import { decodeInstructions } from '../instructions.js';
import { bootstrapOf, lambdaBootstraps } from './bootstraps.js';

const serialized = 'java/lang/invoke/SerializedLambda';

/** A call site, and what each getter of a SerializedLambda says of its lambda. */
interface Site {
  index: number;
  texts: Record<string, string>;
}

/** Gives `renamed` a new deserializer, if the old one no longer knows its lambdas. */
export function renewDeserializer(old: ClassFile, renamed: ClassFile): void {
  const descriptor = `(L${serialized};)Ljava/lang/Object;`;
  const at = old.methods.findIndex(
    (each) => each.name === '$deserializeLambda$' && each.descriptor === descriptor,
  );
  if (at < 0) return;
  const sites = sitesOf(renamed, renamed.methods[at]);
  if (JSON.stringify(sites) === JSON.stringify(sitesOf(old, old.methods[at]))) return;

  new ClassBuilder(renamed, { frames: new FrameComputer() }).setCode(
    renamed.methods[at],
    (code) => {
      for (const site of sites) emitSite(code, renamed, site);
      const refusal = 'java/lang/IllegalArgumentException';
      code.type(Op.new, refusal).op(Op.dup).push('Invalid lambda deserialization');
      code.invoke(Op.invokespecial, refusal, '<init>', '(Ljava/lang/String;)V').op(Op.athrow);
    },
  );
}

function sitesOf(file: ClassFile, method: Member): Site[] {
  const { pool } = file;
  return decodeInstructions(method.attribute('Code')?.code ?? new Uint8Array()).flatMap(
    (instruction) => {
      if (instruction.format !== 'invokedynamic') return [];
      const { index } = instruction;
      const [bootstrap, [type, handle]] = bootstrapOf(file, index);
      if (!lambdaBootstraps.test(bootstrap)) return [];
      const { name, descriptor } = pool.dynamic(index);
      const target = pool.methodHandle(handle);
      const texts = {
        getImplMethodName: target.name,
        getImplClass: target.className,
        getImplMethodSignature: target.descriptor,
        getFunctionalInterfaceClass: parseMethodDescriptor(descriptor).returns.slice(1, -1),
        getFunctionalInterfaceMethodName: name,
        getFunctionalInterfaceMethodSignature: pool.methodType(type),
      };
      return { index, texts };
    },
  );
}

function emitSite(code: CodeBuilder, file: ClassFile, { index, texts }: Site): void {
  const next = code.label();
  const ask = (getter: string, descriptor: string): CodeBuilder =>
    code.invoke(Op.invokevirtual, serialized, getter, descriptor);
  for (const [getter, text] of Object.entries(texts)) {
    code.load('A', 0);
    ask(getter, '()Ljava/lang/String;').push(text);
    code
      .invoke(Op.invokevirtual, 'java/lang/Object', 'equals', '(Ljava/lang/Object;)Z')
      .jump(Op.ifeq, next);
  }
  const { parameters } = parseMethodDescriptor(file.pool.dynamic(index).descriptor);
  // One method may be referred to both with its receiver bound and without.
  code.load('A', 0);
  ask('getCapturedArgCount', '()I').push(parameters.length).jump(Op.if_icmpne, next);
  parameters.forEach((type, at) => {
    code.load('A', 0).push(at);
    ask('getCapturedArg', '(I)Ljava/lang/Object;');
    if (type.length > 1)
      return void code.type(Op.checkcast, type[0] === 'L' ? type.slice(1, -1) : type);
    const primitive = javaTypeName(type);
    const box = `java/lang/${{ I: 'Integer', C: 'Character' }[type] ?? primitive[0].toUpperCase() + primitive.slice(1)}`;
    code.type(Op.checkcast, box).invoke(Op.invokevirtual, box, `${primitive}Value`, `()${type}`);
  });
  code
    .raw(Op.invokedynamic, index >> 8, index & 0xff, 0, 0)
    .return('A')
    .bind(next);
}
