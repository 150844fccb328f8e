// Renames the classes in a generic signature (JVMS §4.7.9.1).

/** A name runs up to one of these. */
const nameEnd = /[.;<>:[]/g;

/** Text that is not a signature is returned as it is: the JVM loads a class without reading any. */
export function renameInSignature(text: string, rename: (className: string) => string): string {
  let out = '';
  let at = 0;
  const readName = (): string => {
    nameEnd.lastIndex = at;
    return text.slice(at, (at = nameEnd.exec(text)?.index ?? text.length));
  };
  /** The class types that have begun and not ended, by their old names. */
  const open: string[] = [];
  let inParameters = text[0] === '<';
  let previous = '';

  while (at < text.length) {
    const letter = text[at];
    if (inParameters && open.length === 0 && /[<;]/.test(previous) && !/[:>]/.test(letter)) {
      // The name of a type parameter, which may well start with L or T.
      out += readName();
      previous = '';
      continue;
    }
    at++;
    out += previous = letter;
    if (letter === 'T') {
      out += readName() + (previous = text[at++] ?? '');
    } else if (letter === 'L') {
      open.push(readName());
      out += rename(open[open.length - 1]);
    } else if (letter === '.' || letter === ';') {
      const outer = open.pop();
      if (outer === undefined) return text;
      if (letter === ';') continue;
      const simpleName = readName();
      open.push(`${outer}$${simpleName}`);
      out += innerName(simpleName, `${outer}$${simpleName}`, outer, rename);
    } else if (letter === '>' && open.length === 0) {
      inParameters = false;
    }
  }
  return open.length === 0 ? out : text;
}

/** The new simple name of a nested class. A local class has digits before its own. */
export function innerName(
  simpleName: string,
  name: string,
  outer: string | undefined,
  rename: (className: string) => string,
): string {
  const renamed = rename(name);
  if (renamed === name) return simpleName;
  const prefix = outer === undefined ? undefined : `${rename(outer)}$`;
  if (prefix !== undefined && renamed.startsWith(prefix)) return renamed.slice(prefix.length);
  const last = renamed.slice(renamed.lastIndexOf('/') + 1);
  if (last.endsWith(simpleName) && /\$\d*$/.test(last.slice(0, -simpleName.length)))
    return simpleName;
  return last.replace(/^.*\$\d*(?=.)/, '');
}
