import { Type, Wasm } from '../wasm/opcodes.js';

/** What the int instructions compute. The engine folds much more; these are to decide branches. */
export const INT_FOLDS: ReadonlyMap<Wasm, (a: number, b: number) => number | boolean> = new Map<
  Wasm,
  (a: number, b: number) => number | boolean
>([
  [Wasm.i32_eqz, (a) => a === 0],
  [Wasm.i32_eq, (a, b) => a === b],
  [Wasm.i32_lt_s, (a, b) => a < b],
  [Wasm.i32_gt_s, (a, b) => a > b],
  [Wasm.i32_gt_u, (a, b) => a >>> 0 > b >>> 0],
  [Wasm.i32_ge_u, (a, b) => a >>> 0 >= b >>> 0],
  [Wasm.i32_add, (a, b) => a + b],
  [Wasm.i32_sub, (a, b) => a - b],
  [Wasm.i32_mul, Math.imul],
  [Wasm.i32_and, (a, b) => a & b],
  [Wasm.i32_or, (a, b) => a | b],
  [Wasm.i32_xor, (a, b) => a ^ b],
  [Wasm.i32_shl, (a, b) => a << b],
  [Wasm.i32_shr_s, (a, b) => a >> b],
  [Wasm.i32_shr_u, (a, b) => a >>> b],
]);

/** Those that leave their first operand as it is when the second is 0. */
export const IDENTITY_AT_ZERO: ReadonlySet<Wasm> = new Set([
  Wasm.i32_add,
  Wasm.i32_sub,
  Wasm.i32_or,
  Wasm.i32_xor,
  Wasm.i32_shl,
  Wasm.i32_shr_s,
  Wasm.i32_shr_u,
]);

/** The instruction that gives a value of each type the same bits as one of the other of its size. */
export const REINTERPRETATIONS: Readonly<Partial<Record<Type, Wasm>>> = {
  [Type.i32]: Wasm.i32_reinterpret_f32,
  [Type.i64]: Wasm.i64_reinterpret_f64,
  [Type.f32]: Wasm.f32_reinterpret_i32,
  [Type.f64]: Wasm.f64_reinterpret_i64,
};
