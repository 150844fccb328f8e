import type { Klass } from '../oops/klass.js';
import type { ClassOutline, MemberOutline } from '../oops/outline.js';

type Row = readonly [string, string, number, (readonly string[])?];
export type SavedOutline = readonly [
  string,
  number,
  string | null,
  readonly string[],
  Row[],
  Row[],
  readonly number[],
];

/** For JSON, which is the quickest thing to read for code that has not warmed up. */
export function encodeOutline({ outline, fields, methods, layout }: Klass): SavedOutline {
  const { name, accessFlags, superName, interfaceNames } = outline!;
  const row = (member: MemberOutline): Row =>
    member.vmAnnotations?.length
      ? [member.name, member.descriptor, member.accessFlags, member.vmAnnotations]
      : [member.name, member.descriptor, member.accessFlags];
  const members = [fields.map(row), methods.map(row)] as const;
  return [name, accessFlags, superName ?? null, interfaceNames, ...members, layout!.padding];
}

const NONE: readonly string[] = [];

function memberOf(row: Row): MemberOutline {
  return { name: row[0], descriptor: row[1], accessFlags: row[2], vmAnnotations: row[3] ?? NONE };
}

export function decodeOutline(encoded: SavedOutline): ClassOutline {
  return {
    name: encoded[0],
    accessFlags: encoded[1],
    superName: encoded[2] ?? undefined,
    interfaceNames: encoded[3],
    fields: encoded[4].map(memberOf),
    methods: encoded[5].map(memberOf),
    padding: encoded[6],
  };
}
