import { javaLang } from '@zerospot/runtime';

/** Things that Java holds by a long, where C would give it a pointer. */
export class HandleTable<Value> {
  private readonly values = new Map<number, Value>();
  private last = 0;

  add(value: Value): bigint {
    this.values.set(++this.last, value);
    return BigInt(this.last);
  }

  get(handle: bigint | number): Value {
    const value = this.values.get(Number(handle));
    if (value === undefined)
      throw javaLang('InternalError', 'a native handle is used after its release');
    return value;
  }

  remove(handle: bigint | number): Value {
    const value = this.get(handle);
    this.values.delete(Number(handle));
    return value;
  }
}
