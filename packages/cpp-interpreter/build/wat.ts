// Expressions in WebAssembly's text format. A number of the source is an int32, a bigint is an int64,
// and only what involves a float or a double is a float64. A boolean is an int32, 0 or 1.

export type Type = 'i32' | 'i64' | 'f64';

/** The arena's views: what a load from each gives, and how its load and store instructions end. */
const views = {
  i8: { type: 'i32', shift: 0, load: '8_s', store: '8' },
  u8: { type: 'i32', shift: 0, load: '8_u', store: '8' },
  i16: { type: 'i32', shift: 1, load: '16_s', store: '16' },
  u16: { type: 'i32', shift: 1, load: '16_u', store: '16' },
  // These are indexed in units, the wide ones too.
  i32: { type: 'i32', shift: 2, load: '', store: '' },
  i64: { type: 'i64', shift: 2, load: '', store: '' },
  f32: { type: 'f32', shift: 2, load: '', store: '' },
  f64: { type: 'f64', shift: 2, load: '', store: '' },
} as const;
export type View = keyof typeof views;
export const isView = (name: string): name is View => name in views;

// prettier-ignore
const operators: Readonly<Record<string, string>> = {
  '+': 'add', '-': 'sub', '*': 'mul', '/': 'div_s', '%': 'rem_s',
  '&': 'and', '|': 'or', '^': 'xor', '<<': 'shl', '>>': 'shr_s', '>>>': 'shr_u',
  '===': 'eq', '!==': 'ne', '<': 'lt_s', '<=': 'le_s', '>': 'gt_s', '>=': 'ge_s',
};

const instruction =
  (name: string, count = Infinity) =>
  (...operands: string[]): string =>
    `(${name} ${operands.slice(0, count).join(' ')})`;

/** The element at an index of `i32` or of `i64`, whichever holds the operands. */
const atomic =
  (name: string) =>
  (index: string, ...operands: string[]): string => {
    const type = typeOf(operands[0]);
    const place = binary('<<', index, constant(type === 'i64' ? 3 : 2));
    return instruction(`${type}.atomic.rmw.${name}`)(place, ...operands);
  };

/** The functions that are one instruction each. A DataView's last argument says "little-endian". */
export const primitives: Readonly<Record<string, (...operands: string[]) => string>> = {
  BigInt: instruction('i64.extend_i32_s'),
  Number: instruction('f64.convert_i64_s'),
  'Math.abs': instruction('f64.abs'),
  'Math.imul': instruction('i32.mul'),
  'Math.sqrt': instruction('f64.sqrt'),
  isNotBelow: instruction('i32.ge_u'),
  shiftRightUnsigned: instruction('i64.shr_u'),
  'view.getInt16': instruction('i32.load16_s', 1),
  'view.getUint16': instruction('i32.load16_u', 1),
  'view.getInt32': instruction('i32.load', 1),
  'view.getBigInt64': instruction('i64.load', 1),
  'view.setInt16': instruction('i32.store16', 2),
  'view.setInt32': instruction('i32.store', 2),
  'view.setBigInt64': instruction('i64.store', 2),
  'Atomics.add': atomic('add'),
  'Atomics.compareExchange': atomic('cmpxchg'),
  'u8.copyWithin': (to, from, end) => `(memory.copy ${to} ${from} ${binary('-', end, from)})`,
};

/** Evaluates an expression for its effect alone. */
export const discard = (code: string): string =>
  /^\((memory|\w+\.store)/.test(code) ? code : `(drop ${code})`;

/** An expression shows its type in its first words, and a variable in its name. */
export const typeOf = (code: string): Type =>
  (/^\(?(?:if \(result |local\.get )?\$?([if]64)(?!\.(eq|ne|[lg][te])[ _])/.exec(code)?.[1] ??
    'i32') as Type;

export function constant(value: number | bigint): string {
  if (typeof value === 'bigint') return `(i64.const ${value})`;
  return `(${value === (value | 0) ? 'i32' : 'f64'}.const ${value})`;
}

export const get = (variable: string): string => `(local.get ${variable})`;
export const set = (variable: string, code: string): string => `(local.set ${variable} ${code})`;

function convert(code: string, type: Type | 'f32'): string {
  if (type === 'f32') return `(f32.demote_f64 ${convert(code, 'f64')})`;
  const from = typeOf(code);
  if (from === type) return code;
  if (from === 'i64' || type === 'i64') throw new Error(`cannot mix a bigint and a number`);
  return `(${type === 'f64' ? 'f64.convert_i32_s' : 'i32.trunc_sat_f64_s'} ${code})`;
}

export function unary(operator: string, code: string): string {
  if (operator === '~') return binary('^', code, constant(-1));
  if (operator === '!') return `(i32.eqz ${code})`;
  if (operator !== '-') throw new Error(`cannot build the operator ${operator}`);
  const type = typeOf(code);
  return type === 'f64' ? `(f64.neg ${code})` : `(${type}.sub (${type}.const 0) ${code})`;
}

export function binary(operator: string, left: string, right: string): string {
  const type = typeOf(left) === 'i32' ? typeOf(right) : typeOf(left);
  const name = type === 'f64' ? operators[operator].replace('_s', '') : operators[operator];
  return `(${type}.${name} ${convert(left, type)} ${convert(right, type)})`;
}

export const plus = (code: string, offset: number): string =>
  offset === 0 ? code : binary('+', code, constant(offset));

/** `||`, of ints. */
export const either = (first: string, second: string): string =>
  choice(`(local.tee $first ${first})`, get('$first'), second);

/** Undoes `plus`. */
export function splitSum(code: string): [base: string, offset: number] {
  const sum = /^\(i32\.add (.*) \(i32\.const (-?\d+)\)\)$/.exec(code);
  return sum ? [sum[1], Number(sum[2])] : [code, 0];
}

export const choice = (test: string, ifSo: string, ifNot: string): string =>
  `(if (result ${typeOf(ifSo)}) ${test} (then ${ifSo}) (else ${ifNot}))`;

/** The operand of a load or a store. Its offset cannot be negative. */
function address(view: View, index: string): string {
  const { shift } = views[view];
  const [base, offset] = splitSum(index);
  const bytes = offset << shift;
  const scaled = shift === 0 ? base : binary('<<', base, constant(shift));
  return bytes < 0 ? plus(scaled, bytes) : `offset=${bytes} ${scaled}`;
}

const widen = (view: View, code: string): string =>
  view === 'f32' ? `(f64.promote_f32 ${code})` : code;

export const load = (view: View, index: string): string =>
  widen(view, `(${views[view].type}.load${views[view].load} ${address(view, index)})`);

export function store(view: View, index: string, code: string): string {
  const { type, store } = views[view];
  return `(${type}.store${store} ${address(view, index)} ${convert(code, type)})`;
}

/** What a store to a view and a load from it would make of a value. */
export const narrow = (view: View, code: string): string =>
  widen(view, convert(code, views[view].type));

export type Case = [keys: number[], body: string];

/** A switch, which a branch to `label` leaves. A case with no keys is the default. */
export function jumpTable(code: string, cases: readonly Case[], label = ''): string {
  const targets: number[] = [];
  cases.forEach(([keys], depth) => keys.forEach((key) => (targets[key] = depth)));
  const rest = cases.findIndex(([keys]) => keys.length === 0);
  const otherwise = rest < 0 ? cases.length : rest;
  const depths = Array.from(targets, (depth) => depth ?? otherwise);
  return [
    `block ${label} ${'block '.repeat(cases.length)}`,
    `(br_table ${depths.join(' ')} ${otherwise} ${code})`,
    ...cases.map(([, body]) => `end\n${body}`),
    'end',
  ].join('\n');
}

/** An element of a constant array of ints. */
export function lookUp(values: readonly number[], index: string): string {
  const cases = [...new Set(values)].map((value): Case => [
    values.flatMap((each, key) => (each === value ? [key] : [])),
    `(br $found ${constant(value)})`,
  ]);
  return `(block $found (result i32) ${jumpTable(index, cases)} unreachable)`;
}

/** A function of ints. It declares each variable that its code sets, and gives 0 if that ends. */
export function func(name: string, parameters: readonly string[], code: string): string {
  const locals = new Set(code.match(/(?<=local\.(set|tee) )[$\w.]+/g));
  for (const parameter of parameters) locals.delete(`$${parameter}`);
  return `(func $${name} ${parameters.map((each) => `(param $${each} i32)`).join(' ')} (result i32)
    ${Array.from(locals, (each) => `(local ${each} ${typeOf(each)})`).join(' ')}
    ${code}
    (i32.const 0))`;
}
