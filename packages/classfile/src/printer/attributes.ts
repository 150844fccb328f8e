import type { Annotation, ElementValue } from '../attributes/annotations.js';
import type { AttributeOwner } from '../attributes/attribute.js';
import type { StackMapFrame, VerificationType } from '../attributes/stack-map.js';
import type { TypeAnnotation } from '../attributes/type-annotations.js';
import type {
  AttributeName,
  AttributeValues,
  Code,
  LocalVariable,
  ModuleDeclaration,
} from '../attributes/types.js';
import { VerificationTag } from '../constants.js';
import { decodeInstructions } from '../instructions.js';
import { type FlagOwner, flagWords } from './flags.js';
import { instructionText } from './instructions.js';
import type { Listing } from './listing.js';

type Printer<Value> = (out: Listing, value: Value) => void;

/** Prints each of an owner's attributes under its name. */
export function printAttributes(out: Listing, owner: AttributeOwner): void {
  for (const attribute of owner.attributes) {
    const { value } = attribute;
    const name = out.escape(attribute.name);
    if (value === undefined) {
      out.line(`${name}: ${attribute.bytes.length} bytes, not decoded`);
    } else if (name in oneLiners) {
      const text = oneLiners[name as OneLiner] as (out: Listing, value: unknown) => string;
      out.line(`${name}: ${text(out, value)}`);
    } else {
      const print = blocks[name as keyof typeof blocks] as Printer<unknown>;
      out.line(`${name}:`, () => print(out, value));
    }
  }
}

const oneLiners = {
  ConstantValue: (out, value) => out.typedConstant(value.constantValueIndex),
  EnclosingMethod: (out, { classIndex, methodIndex }) =>
    out.className(classIndex) + (methodIndex === 0 ? '' : `.${out.constant(methodIndex)}`),
  Synthetic: () => 'true',
  Deprecated: () => 'true',
  Signature: (out, value) => out.utf8(value.signatureIndex),
  SourceFile: (out, value) => out.utf8(value.sourceFileIndex),
  AnnotationDefault: valueText,
  ModuleMainClass: (out, value) => out.className(value.mainClassIndex),
  NestHost: (out, value) => out.className(value.hostClassIndex),
} satisfies { [Name in AttributeName]?: (out: Listing, value: AttributeValues[Name]) => string };

type OneLiner = keyof typeof oneLiners;

const blocks: { [Name in Exclude<AttributeName, OneLiner>]: Printer<AttributeValues[Name]> } = {
  Code: printCode,
  StackMapTable: printFrames,
  Exceptions: printConstants,
  InnerClasses(out, classes) {
    for (const inner of classes) {
      const name = inner.innerNameIndex === 0 ? '' : `${out.utf8(inner.innerNameIndex)} = `;
      const outer =
        inner.outerClassInfoIndex === 0 ? '' : ` of ${out.className(inner.outerClassInfoIndex)}`;
      const text = name + out.className(inner.innerClassInfoIndex) + outer;
      out.line(flagged(inner.innerClassAccessFlags, 'innerClass', text));
    }
  },
  SourceDebugExtension(out, { debugExtension }) {
    const text = new TextDecoder().decode(debugExtension.slice());
    for (const line of text.trimEnd().split(/\r?\n/)) out.line(out.escape(line));
  },
  LineNumberTable(out, lines) {
    for (const { lineNumber, startPc } of lines) out.line(`line ${lineNumber}: ${startPc}`);
  },
  LocalVariableTable: printVariables,
  LocalVariableTypeTable: printVariables,
  RuntimeVisibleAnnotations: printAnnotations,
  RuntimeInvisibleAnnotations: printAnnotations,
  RuntimeVisibleParameterAnnotations: printParameterAnnotations,
  RuntimeInvisibleParameterAnnotations: printParameterAnnotations,
  RuntimeVisibleTypeAnnotations: printTypeAnnotations,
  RuntimeInvisibleTypeAnnotations: printTypeAnnotations,
  BootstrapMethods(out, methods) {
    methods.forEach(({ bootstrapMethodRef, bootstrapArguments }, at) => {
      out.line(`${at}: ${out.constant(bootstrapMethodRef)}`, () => {
        for (const index of bootstrapArguments) out.line(out.typedConstant(index));
      });
    });
  },
  MethodParameters(out, parameters) {
    for (const { nameIndex, accessFlags } of parameters) {
      out.line(
        flagged(accessFlags, 'parameter', nameIndex === 0 ? '<no name>' : out.utf8(nameIndex)),
      );
    }
  },
  Module: printModule,
  ModulePackages: printConstants,
  NestMembers: printConstants,
  Record(out, components) {
    for (const component of components) {
      out.line(out.escape(`${component.name}:${component.descriptor}`), () =>
        printAttributes(out, component),
      );
    }
  },
  PermittedSubclasses: printConstants,
};

function flagged(flags: number, owner: FlagOwner, text: string): string {
  return [...flagWords(flags, owner), text].join(' ');
}

function printConstants(out: Listing, indices: number[]): void {
  for (const index of indices) out.line(out.constant(index));
}

function printCode(out: Listing, code: Code): void {
  out.line(`stack=${code.maxStack}, locals=${code.maxLocals}`);
  for (const instruction of decodeInstructions(code.code)) {
    out.line(`${String(instruction.bci).padStart(4)}: ${instructionText(instruction, out)}`);
  }
  if (code.exceptionTable.length > 0) {
    out.line('Exception table:', () => {
      for (const { startPc, endPc, handlerPc, catchType } of code.exceptionTable) {
        const type = catchType === 0 ? 'any' : out.className(catchType);
        out.line(`from ${startPc} to ${endPc} target ${handlerPc}: ${type}`);
      }
    });
  }
  printAttributes(out, code);
}

const simpleTypeNames = ['top', 'int', 'float', 'double', 'long', 'null', 'uninitializedThis'];

function printFrames(out: Listing, frames: StackMapFrame[]): void {
  const typeText = (type: VerificationType): string => {
    if (type.tag === VerificationTag.object) return out.className(type.classIndex);
    if (type.tag === VerificationTag.uninitialized) return `uninitialized ${type.offset}`;
    return simpleTypeNames[type.tag];
  };
  let bci = -1;
  for (const frame of frames) {
    bci += frame.offsetDelta + 1;
    let text = `${bci}: ${frame.kind}`;
    if ('count' in frame) text += ` ${frame.count}`;
    if ('locals' in frame) text += ` locals=[${frame.locals.map(typeText).join(', ')}]`;
    if ('stack' in frame) text += ` stack=[${frame.stack.map(typeText).join(', ')}]`;
    out.line(text);
  }
}

function printVariables(out: Listing, variables: LocalVariable[]): void {
  for (const { startPc, length, nameIndex, descriptorIndex, index } of variables) {
    const declaration = `${out.utf8(nameIndex)}:${out.utf8(descriptorIndex)}`;
    out.line(`slot ${index} from ${startPc} to ${startPc + length}: ${declaration}`);
  }
}

function annotationText(out: Listing, { typeIndex, elements }: Annotation): string {
  const pairs = elements.map(
    ({ nameIndex, value }) => `${out.utf8(nameIndex)}=${valueText(out, value)}`,
  );
  return `@${out.utf8(typeIndex)}(${pairs.join(', ')})`;
}

function valueText(out: Listing, value: ElementValue): string {
  switch (value.tag) {
    case 'e':
      return `${out.utf8(value.typeNameIndex)}.${out.utf8(value.constNameIndex)}`;
    case 'c':
      return `${out.utf8(value.classInfoIndex)}.class`;
    case '@':
      return annotationText(out, value.annotation);
    case '[':
      return `{${value.values.map((each) => valueText(out, each)).join(', ')}}`;
    case 's':
      return `"${out.utf8(value.constValueIndex)}"`;
    case 'Z':
      return String(out.pool.integer(value.constValueIndex) !== 0);
    case 'C':
      return `'${out.escape(String.fromCharCode(out.pool.integer(value.constValueIndex)))}'`;
    default:
      return out.constant(value.constValueIndex);
  }
}

function printAnnotations(out: Listing, annotations: Annotation[]): void {
  for (const annotation of annotations) out.line(annotationText(out, annotation));
}

function printParameterAnnotations(out: Listing, parameters: Annotation[][]): void {
  parameters.forEach((each, at) => out.line(`parameter ${at}:`, () => printAnnotations(out, each)));
}

function printTypeAnnotations(out: Listing, annotations: TypeAnnotation[]): void {
  for (const annotation of annotations) {
    const { targetType, targetInfo, targetPath } = annotation;
    const target = `0x${targetType.toString(16)} ${JSON.stringify(targetInfo).replaceAll('"', '')}`;
    // The steps of JVMS table 4.7.20.2-A: into an array, a nested type, a bound, a type argument.
    const path = targetPath.map((step) => '[.*'[step.typePathKind] ?? `${step.typeArgumentIndex};`);
    out.line(`${annotationText(out, annotation)} on ${target} ${path.join('')}`.trimEnd());
  }
}

function printModule(out: Listing, module: ModuleDeclaration): void {
  const versioned = (index: number, versionIndex: number): string =>
    out.constant(index) + (versionIndex === 0 ? '' : `@${out.utf8(versionIndex)}`);
  const listed = (index: number, word: string, others: number[]): string =>
    out.constant(index) +
    (others.length === 0 ? '' : ` ${word} ${others.map((each) => out.constant(each)).join(', ')}`);

  out.line(
    flagged(module.flags, 'module', `module ${versioned(module.nameIndex, module.versionIndex)}`),
  );
  for (const { moduleIndex, flags, versionIndex } of module.requires) {
    out.line(`requires ${flagged(flags, 'requires', versioned(moduleIndex, versionIndex))}`);
  }
  for (const word of ['exports', 'opens'] as const) {
    for (const { packageIndex, flags, to } of module[word]) {
      out.line(`${word} ${flagged(flags, 'grant', listed(packageIndex, 'to', to))}`);
    }
  }
  for (const index of module.uses) out.line(`uses ${out.className(index)}`);
  for (const service of module.provides) {
    out.line(`provides ${listed(service.serviceIndex, 'with', service.with)}`);
  }
}
