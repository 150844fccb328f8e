import type { ByteReader, ByteWriter } from '../bytes.js';
import type { ConstantPool } from '../constant-pool.js';

/** Both directions of one structure of the class file, so that its layout is declared once. */
export interface Codec<T> {
  read(reader: ByteReader, pool: ConstantPool): T;
  write(writer: ByteWriter, value: T): void;
}

export const u1: Codec<number> = {
  read: (reader) => reader.u1(),
  write: (writer, value) => writer.u1(value),
};

export const u2: Codec<number> = {
  read: (reader) => reader.u2(),
  write: (writer, value) => writer.u2(value),
};

/** A count, then that many items. */
export function list<T>(item: Codec<T>, count: Codec<number> = u2): Codec<T[]> {
  return {
    read(reader, pool) {
      const items = new Array<T>(count.read(reader, pool));
      for (let at = 0; at < items.length; at++) items[at] = item.read(reader, pool);
      return items;
    },
    write(writer, items) {
      count.write(writer, items.length);
      for (const each of items) item.write(writer, each);
    },
  };
}

/** Named fields, which lie in the file in the order in which they are given. */
export function struct<T>(fields: { [Key in keyof T]-?: Codec<T[Key]> }): Codec<T> {
  const keys = Object.keys(fields) as (keyof T)[];
  return {
    read(reader, pool) {
      const value = {} as T;
      for (let at = 0; at < keys.length; at++)
        value[keys[at]] = fields[keys[at]].read(reader, pool);
      return value;
    },
    write(writer, value) {
      for (const key of keys) fields[key].write(writer, value[key]);
    },
  };
}
