import { CheckedSource, type FileSystem } from './byte-source.js';
import { isUnreadable } from './errors.js';
import { Jar } from './jar.js';
import { nodeFileSystem } from './node-file-system.js';

/** What separates the elements of a class path. A browser has no `process`. */
const delimiter = globalThis.process?.platform === 'win32' ? ';' : ':';

/** A file found on a class path. */
export interface Resource {
  readonly bytes: Uint8Array;
  /** The directory or jar that holds it, as written on the class path. */
  readonly source: string;
}

/** For a `ClassPath`. */
export interface ClassPathOptions {
  /** Defaults to the machine's file system. */
  files?: FileSystem;
  /** The Java release for which multi-release jars are read. By default their base entries are. */
  release?: number;
  /** Passes over a file that cannot be opened as a jar, as `java` does. By default that throws. */
  ignoresBrokenJars?: boolean;
}

interface Root {
  find(name: string, release?: number): Uint8Array | undefined;
  close?(): void;
}

/**
 * Directories and jars, searched in order. Each is opened when a search first reaches it, and one
 * that does not exist is passed over. A manifest's `Class-Path` is not followed.
 */
export class ClassPath {
  /** The directories and jars, with wildcards expanded. */
  readonly elements: readonly string[];
  readonly #files: FileSystem;
  readonly #release: number | undefined;
  readonly #ignoresBrokenJars: boolean;
  readonly #roots = new Map<string, Root | undefined>();

  /** @param path As given to `java -cp`, or already split into its elements. */
  constructor(path: string | readonly string[], options: ClassPathOptions = {}) {
    this.#files = options.files ?? nodeFileSystem;
    this.#release = options.release;
    this.#ignoresBrokenJars = options.ignoresBrokenJars ?? false;
    const elements = typeof path === 'string' ? path.split(delimiter) : path;
    this.elements = expandWildcards(elements, this.#files);
  }

  /** The first file of this name, as in `find('com/example/Main.class')`. */
  find(name: string): Resource | undefined {
    for (const source of this.elements) {
      if (!this.#roots.has(source)) this.#roots.set(source, this.#open(source || '.'));
      const bytes = this.#roots.get(source)?.find(name, this.#release);
      if (bytes) return { bytes, source };
    }
    return undefined;
  }

  /** The class file of an internal name such as `com/example/Main`. */
  findClass(name: string): Uint8Array | undefined {
    return this.find(`${name}.class`)?.bytes;
  }

  /** Closes the jars that it has opened. */
  close(): void {
    for (const root of this.#roots.values()) root?.close?.();
    this.#roots.clear();
  }

  #open(path: string): Root | undefined {
    const files = this.#files;
    const kind = files.kindOf(path);
    if (kind === 'file') return this.#openJar(path);
    return kind && { find: (name) => readFromDirectory(files, path, name) };
  }

  #openJar(path: string): Jar | undefined {
    try {
      return Jar.open(path, this.#files);
    } catch (error) {
      if (this.#ignoresBrokenJars && isUnreadable(error)) return undefined;
      throw error;
    }
  }
}

/** Replaces each element `directory/*` by that directory's jars, as the `java` launcher does. */
export function expandWildcards(
  elements: readonly string[],
  files: Pick<FileSystem, 'kindOf' | 'list'> = nodeFileSystem,
): string[] {
  return elements.flatMap((element) => {
    if (!/(^|[/\\])\*$/.test(element) || files.kindOf(element)) return element;
    const directory = element.slice(0, -1);
    const jars = namesIn(files, directory || '.').filter(
      (name) => /\.(jar|JAR)$/.test(name) && !name.includes(delimiter),
    );
    // Java leaves the order open. Sorting makes a run the same on every machine.
    return jars.length > 0 ? jars.sort().map((name) => directory + name) : element;
  });
}

function namesIn(files: Pick<FileSystem, 'list'>, directory: string): string[] {
  try {
    return files.list(directory);
  } catch {
    return []; // Like any other element that is missing or out of reach.
  }
}

function readFromDirectory(
  files: FileSystem,
  directory: string,
  name: string,
): Uint8Array | undefined {
  if (name.split(/[/\\]/).includes('..')) return undefined;
  const path = `${directory}/${name}`;
  if (files.kindOf(path) !== 'file') return undefined;
  const source = files.open(path);
  try {
    return new CheckedSource(source, directory).read(0, source.size, name);
  } finally {
    source.close();
  }
}
