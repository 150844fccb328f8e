import type { Klass } from '../oops/klass.js';
import type { ClassOutline, MemberOutline } from '../oops/outline.js';

type Row = readonly [string, string, number, (readonly string[])?];
export type SavedOutline = readonly [fields: Row[], methods: Row[], padding: readonly number[]];

/** For JSON, which is the quickest thing to read for code that has not warmed up. */
export function encodeOutline({ fields, methods, layout }: Klass): SavedOutline {
  const row = (member: MemberOutline): Row =>
    member.vmAnnotations?.length
      ? [member.name, member.descriptor, member.accessFlags, member.vmAnnotations]
      : [member.name, member.descriptor, member.accessFlags];
  return [fields.map(row), methods.map(row), layout!.padding];
}

const NONE: readonly string[] = [];

function memberOf(row: Row): MemberOutline {
  return { name: row[0], descriptor: row[1], accessFlags: row[2], vmAnnotations: row[3] ?? NONE };
}

export function decodeOutline(encoded: SavedOutline): ClassOutline {
  return {
    fields: encoded[0].map(memberOf),
    methods: encoded[1].map(memberOf),
    padding: encoded[2],
  };
}
