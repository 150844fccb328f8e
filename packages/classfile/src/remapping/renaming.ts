/** New names by old ones, as a table or a function. What it has no answer for keeps its name. */
export type NameMap = Readonly<Record<string, string>> | ((name: string) => string | undefined);

/**
 * New names of members. A table's key is `p/Owner.name`, or with a descriptor `p/Owner.name(I)V` or
 * `p/Owner.name:I`. The owner is the class that declares the member. All is in the old names.
 */
export type MemberMap =
  | Readonly<Record<string, string>>
  | ((owner: string, name: string, descriptor: string) => string | undefined);

/** What a {@link Remapper} renames. Classes and packages have internal names, such as `java/util`. */
export interface Renaming {
  /** A nested class follows its outer class, unless it has a new name of its own. */
  classes?: NameMap;
  /** Moves the classes that `classes` does not name. Each subpackage is a package of its own. */
  packages?: NameMap;
  modules?: NameMap;
  fields?: MemberMap;
  /** Methods that override a renamed one follow it. */
  methods?: MemberMap;
}

/** JVMS §4.2. */
const legalNames = {
  class: /^[^.;[/]+(\/[^.;[/]+)*$/,
  package: /^([^.;[/]+(\/[^.;[/]+)*)?$/,
  module: /./,
  field: /^[^.;[/]+$/,
  method: /^[^.;[/<>]+$/,
};

export function checkName(kind: keyof typeof legalNames, name: string): string {
  if (typeof name === 'string' && legalNames[kind].test(name)) return name;
  const hint = kind === 'class' || kind === 'package' ? ': write it as in java/util' : '';
  throw new RangeError(`"${name}" is not a legal ${kind} name${hint}`);
}

export function lookUp(
  kind: 'class' | 'package' | 'module',
  map: NameMap | undefined,
  name: string,
): string | undefined {
  const found = typeof map === 'function' ? map(name) : inTable(map, name);
  return found === undefined ? undefined : checkName(kind, found);
}

export function lookUpMember(
  map: MemberMap | undefined,
  owner: string,
  name: string,
  descriptor: string,
): string | undefined {
  const isMethod = descriptor[0] === '(';
  const key = `${owner}.${name}`;
  const found =
    typeof map === 'function'
      ? map(owner, name, descriptor)
      : (inTable(map, `${key}${isMethod ? '' : ':'}${descriptor}`) ?? inTable(map, key));
  return found === undefined ? undefined : checkName(isMethod ? 'method' : 'field', found);
}

function inTable(
  table: Readonly<Record<string, string>> | undefined,
  key: string,
): string | undefined {
  return table !== undefined && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** A key that is spelled wrongly would match nothing, in silence. */
export function checkKeys({ classes, packages, fields, methods }: Renaming): void {
  for (const key of Object.keys(classes ?? {})) checkName('class', key);
  for (const key of Object.keys(packages ?? {})) checkName('package', key);
  for (const key of Object.keys({ ...fields, ...methods })) {
    if (!/^[^.]+\.[^.]+$/.test(key)) {
      throw new RangeError(`"${key}" names no member: write it as in java/util/List.size`);
    }
  }
}

export function packageOf(className: string): string {
  return className.slice(0, Math.max(className.lastIndexOf('/'), 0));
}
