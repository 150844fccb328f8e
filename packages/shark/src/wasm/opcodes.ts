/** The value types of WebAssembly, by their codes. `none` is also the type of an empty block. */
export enum Type {
  i32 = 0x7f,
  i64 = 0x7e,
  f32 = 0x7d,
  f64 = 0x7c,
  v128 = 0x7b,
  none = 0x40,
}

/** The instructions that Shark emits. One that has a prefix has it in its high byte. */
// prettier-ignore
export enum Wasm {
  unreachable = 0x00, block = 0x02, loop, if, else, end = 0x0b, br, br_if, br_table, return,
  call, call_indirect, drop = 0x1a, select,
  local_get = 0x20, local_set, local_tee, global_get, global_set,

  i32_load = 0x28, i64_load, f32_load, f64_load, i32_load8_s, i32_load8_u, i32_load16_s, i32_load16_u,
  i32_store = 0x36, i64_store, f32_store, f64_store, i32_store8, i32_store16,
  i32_const = 0x41, i64_const, f32_const, f64_const,

  i32_eqz = 0x45, i32_eq, i32_ne, i32_lt_s, i32_lt_u, i32_gt_s, i32_gt_u, i32_le_s, i32_le_u, i32_ge_s, i32_ge_u,
  i64_eqz, i64_eq, i64_ne, i64_lt_s, i64_lt_u, i64_gt_s, i64_gt_u, i64_le_s, i64_le_u, i64_ge_s, i64_ge_u,
  f32_eq, f32_ne, f32_lt, f32_gt, f32_le, f32_ge,
  f64_eq, f64_ne, f64_lt, f64_gt, f64_le, f64_ge,

  i32_clz, i32_ctz, i32_popcnt, i32_add, i32_sub, i32_mul, i32_div_s, i32_div_u, i32_rem_s, i32_rem_u,
  i32_and, i32_or, i32_xor, i32_shl, i32_shr_s, i32_shr_u, i32_rotl, i32_rotr,
  i64_clz, i64_ctz, i64_popcnt, i64_add, i64_sub, i64_mul, i64_div_s, i64_div_u, i64_rem_s, i64_rem_u,
  i64_and, i64_or, i64_xor, i64_shl, i64_shr_s, i64_shr_u, i64_rotl, i64_rotr,
  f32_abs, f32_neg, f32_ceil, f32_floor, f32_trunc, f32_nearest, f32_sqrt,
  f32_add, f32_sub, f32_mul, f32_div, f32_min, f32_max, f32_copysign,
  f64_abs, f64_neg, f64_ceil, f64_floor, f64_trunc, f64_nearest, f64_sqrt,
  f64_add, f64_sub, f64_mul, f64_div, f64_min, f64_max, f64_copysign,

  i32_wrap_i64, i64_extend_i32_s = 0xac, f32_convert_i32_s = 0xb2, f32_convert_i64_s = 0xb4,
  f32_demote_f64 = 0xb6, f64_convert_i32_s, f64_convert_i64_s = 0xb9, f64_promote_f32 = 0xbb,
  i32_reinterpret_f32, i64_reinterpret_f64, f32_reinterpret_i32, f64_reinterpret_i64,
  i32_extend8_s, i32_extend16_s,

  i32_trunc_sat_f32_s = 0xfc00, i32_trunc_sat_f64_s = 0xfc02,
  i64_trunc_sat_f32_s = 0xfc04, i64_trunc_sat_f64_s = 0xfc06,
  v128_load = 0xfd00, v128_store = 0xfd0b,
  i32_atomic_load = 0xfe10, i64_atomic_load, i32_atomic_load8_u, i32_atomic_load16_u,
  i32_atomic_rmw_add = 0xfe1e, i32_atomic_rmw_cmpxchg = 0xfe48, i64_atomic_rmw_cmpxchg,
}

/** Whether a value of the type takes two words of a Java frame. */
export function isWide(type: Type): boolean {
  return type === Type.i64 || type === Type.f64;
}

/** The instruction that loads a whole value of the type. */
export function loadOf(type: Type): Wasm {
  return Wasm.i32_load + (Type.i32 - type);
}

/** The instruction that stores one. */
export function storeOf(type: Type): Wasm {
  return Wasm.i32_store + (Type.i32 - type);
}
