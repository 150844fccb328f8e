import { type ClassFile, parseClassFile } from './class-file.js';
import { ClassFormatError } from './errors.js';

/**
 * Where class files are looked up, by internal names such as `java/lang/String`: a function, or a
 * `ClassPath`, `Jar` or `JImage` of `@zerospot/classpath`. An absent class gives undefined.
 */
export type ClassSource =
  ((name: string) => Uint8Array | undefined) | { findClass(name: string): Uint8Array | undefined };

/** The class from the first source that has it. A file that holds another class does not count. */
export function readClass(sources: readonly ClassSource[], name: string): ClassFile | undefined {
  for (const source of sources) {
    const bytes = typeof source === 'function' ? source(name) : source.findClass(name);
    if (!bytes) continue;
    try {
      const file = parseClassFile(bytes);
      if (file.name === name) return file;
    } catch (error) {
      if (!(error instanceof ClassFormatError)) throw error;
      throw new ClassFormatError(`${error.reason} in class file ${name}`, error.offset);
    }
  }
  return undefined;
}
