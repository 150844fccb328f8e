// The Code attribute, without its instructions (JVMS §4.7.3, §4.7.12 to §4.7.14). The debugging
// tables are large and seldom needed, so they are checked as bytes and stay undecoded.
import { type Attribute, type Code, slotsOf } from '@zerospot/classfile';
import { ConstantTag } from '@zerospot/classfile/constants';
import { u2 } from '../dataflow.js';
import { checkAttributes, type Rules } from './attributes.js';
import type { FormatContext } from './context.js';

/** The offsets in an entry of a LocalVariableTable or LocalVariableTypeTable. */
export const enum Variable {
  startPc = 0,
  length = 2,
  nameIndex = 4,
  descriptorIndex = 6,
  index = 8,
  size = 10,
}

const lineNumberSize = 4;

const codeRules: Rules<Code> = {
  LineNumberTable: { mayRepeat: true, check: checkLineNumbers },
  LocalVariableTable: { mayRepeat: true, check: checkVariables },
  LocalVariableTypeTable: { since: 49, mayRepeat: true, check: checkVariables },
  // Its contents are the verifier's business.
  StackMapTable: { since: 50 },
};

export function checkCode(context: FormatContext, body: Code, argumentSlots: number): void {
  const { length } = body.code;
  if (argumentSlots > body.maxLocals) context.fail("Arguments can't fit into locals");
  if (length === 0 || length > 0xffff) context.fail(`Invalid method Code length ${length}`);
  for (const { startPc, endPc, handlerPc, catchType } of body.exceptionTable) {
    if (startPc >= endPc || endPc > length) context.fail('Illegal exception table range');
    if (handlerPc >= length) context.fail('Illegal exception table handler');
    if (catchType !== 0 && context.pool.tag(catchType) !== ConstantTag.class) {
      context.fail('Catch type in exception table has bad constant type');
    }
  }
  checkAttributes(context, body, codeRules);
  if (context.version >= 49 && body.rawAttribute('LocalVariableTable')) {
    checkVariablesMatch(context, body);
  }
}

/** The body of an attribute that is a count and then that many entries. */
function tableOf(context: FormatContext, attribute: Attribute, entrySize: number): Uint8Array {
  const { bytes } = attribute;
  if (bytes.length !== 2 + entrySize * u2(bytes, 0)) {
    context.fail(`${attribute.name} attribute has wrong length`);
  }
  return bytes;
}

function checkLineNumbers(context: FormatContext, attribute: Attribute, { code }: Code): void {
  const table = tableOf(context, attribute, lineNumberSize);
  for (let at = 2; at < table.length; at += lineNumberSize) {
    if (u2(table, at) >= code.length) context.fail('Invalid pc in LineNumberTable');
  }
}

function checkVariables(context: FormatContext, attribute: Attribute, body: Code): void {
  const { pool } = context;
  const { name: tableName } = attribute;
  const table = tableOf(context, attribute, Variable.size);
  for (let at = 2; at < table.length; at += Variable.size) {
    const startPc = u2(table, at + Variable.startPc);
    const length = u2(table, at + Variable.length);
    const index = u2(table, at + Variable.index);
    const name = pool.utf8(u2(table, at + Variable.nameIndex));
    const descriptor = pool.utf8(u2(table, at + Variable.descriptorIndex));
    if (startPc >= body.code.length) context.fail(`Invalid pc ${startPc} in ${tableName}`);
    if (startPc + length > body.code.length) {
      context.fail(`Invalid length ${length} in ${tableName}`);
    }
    const isSignature = tableName === 'LocalVariableTypeTable';
    if (isSignature) context.checkFieldName(name);
    else context.checkField(name, descriptor);
    if (index + (isSignature ? 1 : slotsOf(descriptor)) > body.maxLocals) {
      context.fail(`Invalid index ${index} in ${tableName}`);
    }
  }
}

/** No variable is listed twice, and each generic signature belongs to a listed variable. */
function checkVariablesMatch(context: FormatContext, body: Code): void {
  const variables = variablesOf(context, body, 'LocalVariableTable');
  if (variables.size === 0) return;
  for (const [key, name] of variablesOf(context, body, 'LocalVariableTypeTable')) {
    if (!variables.has(key)) context.fail(`LVTT entry for '${name}' does not match any LVT entry`);
  }
}

/** Variables' names, by a key made of all that identifies them. */
function variablesOf(context: FormatContext, body: Code, tableName: string): Map<string, string> {
  const variables = new Map<string, string>();
  for (const attribute of body.attributes) {
    if (attribute.name !== tableName) continue;
    const table = attribute.bytes;
    for (let at = 2; at < table.length; at += Variable.size) {
      const nameIndex = u2(table, at + Variable.nameIndex);
      const name = context.pool.utf8(nameIndex);
      const key = String.fromCharCode(
        u2(table, at + Variable.startPc),
        u2(table, at + Variable.length),
        u2(table, at + Variable.index),
        nameIndex,
      );
      if (variables.has(key)) context.fail(`Duplicated ${tableName} attribute entry '${name}'`);
      variables.set(key, name);
    }
  }
  return variables;
}
