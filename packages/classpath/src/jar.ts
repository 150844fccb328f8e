import { type ByteSource, CheckedSource, type FileSystem, openWith } from './byte-source.js';
import { inflate } from './inflate.js';
import { Manifest } from './manifest.js';
import { nodeFileSystem } from './node-file-system.js';
import { readZipData, readZipLayout, type ZipEntry } from './zip-directory.js';

const enum Compression {
  stored = 0,
  deflated = 8,
}

const MANIFEST_NAME = 'META-INF/MANIFEST.MF';
/** The JDK's own limit for a manifest. */
const MAX_MANIFEST_SIZE = 16_000_000;
/** The lowest `META-INF/versions` directory that the JDK looks in. */
const BASE_RELEASE = 8;

/** A file in a jar. */
export interface JarEntry {
  readonly name: string;
  /** The size in bytes, uncompressed. */
  readonly size: number;
  /** Its bytes, uncompressed. */
  read(): Uint8Array;
}

/** Reads a jar or any other zip file. Like Java's class loaders, it checks no CRC. */
export class Jar {
  readonly #file: CheckedSource;
  readonly #entries: Map<string, ZipEntry>;
  #manifest: Manifest | null | undefined;
  #releases: number[] | undefined;

  /** Opens the jar at `path`. */
  static open(path: string, files: FileSystem = nodeFileSystem): Jar {
    return openWith(files, path, (source) => new Jar(source, path));
  }

  /** @param name What errors call the jar. */
  constructor(source: ByteSource, name = 'jar') {
    this.#file = new CheckedSource(source, name);
    this.#entries = readZipLayout(this.#file).entries;
  }

  /** The manifest, if there is one. */
  get manifest(): Manifest | undefined {
    if (this.#manifest === undefined) this.#manifest = this.#readManifest();
    return this.#manifest ?? undefined;
  }

  /**
   * The bytes of an entry, as in `find('com/example/Main.class')`.
   *
   * @param release In a multi-release jar, take the version meant for this Java release.
   */
  find(name: string, release?: number): Uint8Array | undefined {
    const entry = this.#findVersioned(name, release) ?? this.#entries.get(name);
    return entry && this.#read(entry);
  }

  /** The class file of an internal name such as `com/example/Main`, from the base entries. */
  findClass(name: string): Uint8Array | undefined {
    return this.find(`${name}.class`);
  }

  /** Every file, in the order of the central directory. Directories are left out. */
  *entries(): Generator<JarEntry> {
    for (const [name, entry] of this.#entries) {
      if (!name.endsWith('/')) yield { name, size: entry.size, read: () => this.#read(entry) };
    }
  }

  /** Closes the jar's file. */
  close(): void {
    this.#file.source.close();
  }

  #findVersioned(name: string, release: number | undefined): ZipEntry | undefined {
    if (release === undefined || name.startsWith('META-INF/')) return undefined;
    for (const candidate of (this.#releases ??= this.#listReleases())) {
      const entry = this.#entries.get(`META-INF/versions/${candidate}/${name}`);
      if (entry && candidate <= release) return entry;
    }
    return undefined;
  }

  /** The releases that have entries of their own, newest first. */
  #listReleases(): number[] {
    if (this.manifest?.get('Multi-Release')?.toLowerCase() !== 'true') return [];
    const releases = new Set<number>();
    for (const name of this.#entries.keys()) {
      const release = Number(/^META-INF\/versions\/(\d+)\//.exec(name)?.[1]);
      if (release >= BASE_RELEASE) releases.add(release);
    }
    return [...releases].sort((a, b) => b - a);
  }

  #readManifest(): Manifest | null {
    const entry =
      this.#entries.get(MANIFEST_NAME) ??
      [...this.#entries.values()].find(({ name }) => name.toUpperCase() === MANIFEST_NAME);
    if (!entry) return null;
    if (entry.size > MAX_MANIFEST_SIZE) {
      throw this.#file.error(`the manifest has ${entry.size} bytes; the limit is 16 MB`);
    }
    return new Manifest(this.#read(entry), `${this.#file.name}!/${entry.name}`);
  }

  #read(entry: ZipEntry): Uint8Array {
    const file = this.#file;
    const { name, size } = entry;
    if (entry.encrypted) throw file.error(`${name} is encrypted`);
    file.checkSize(size, name);
    switch (entry.method) {
      case Compression.stored:
        if (entry.compressedSize !== size) throw file.error(`${name} is stored with two sizes`);
        return readZipData(file, entry);
      case Compression.deflated:
        return inflate(file, name, 'raw', readZipData(file, entry), size);
      default:
        throw file.error(`${name} uses compression method ${entry.method}, which jars may not`);
    }
  }
}
