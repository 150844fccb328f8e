import type { ByteSource, FileSystem } from './byte-source.js';

/** It is not imported, so that a browser bundle can hold this package and read from memory. */
const fs = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');

class FileSource implements ByteSource {
  readonly size: number;
  #descriptor: number | undefined;

  constructor(private readonly path: string) {
    this.#descriptor = fs().openSync(path, 'r');
    this.size = fs().fstatSync(this.#descriptor).size;
  }

  read(position: number, length: number): Uint8Array {
    // The number of a closed descriptor may by now belong to another file.
    if (this.#descriptor === undefined) throw new Error(`${this.path} has been closed`);
    const bytes = new Uint8Array(length);
    let filled = 0;
    while (filled < length) {
      const count = fs().readSync(
        this.#descriptor,
        bytes,
        filled,
        length - filled,
        position + filled,
      );
      if (count === 0) return bytes.subarray(0, filled);
      filled += count;
    }
    return bytes;
  }

  close(): void {
    if (this.#descriptor !== undefined) fs().closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

/** The machine's file system, through `node:fs`. */
export const nodeFileSystem: FileSystem = {
  kindOf(path) {
    try {
      const status = fs().statSync(path, { throwIfNoEntry: false });
      return status?.isFile() ? 'file' : status?.isDirectory() ? 'directory' : undefined;
    } catch {
      return undefined; // A file used as a folder, a name too long, or no permission.
    }
  },
  list: (directory) => fs().readdirSync(directory),
  open: (path) => new FileSource(path),
};
