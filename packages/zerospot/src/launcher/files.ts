import { closeSync, openSync, readSync } from 'node:fs';
import { type FileSystem, nodeFileSystem } from '@zerospot/classpath';
import { CommandLineError } from './errors.js';

/** The files that a command line can name. */
export interface LauncherFiles extends FileSystem {
  /** The first `limit` bytes of a file or pipe; undefined if it cannot be read. */
  readUpTo(path: string, limit: number): Uint8Array | undefined;
}

const MAX_OPTION_FILE_SIZE = 16 << 20;

export const nodeLauncherFiles: LauncherFiles = {
  ...nodeFileSystem,
  readUpTo(path, limit) {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(path, 'r');
      const bytes = new Uint8Array(limit); // Its pages cost nothing until they are filled.
      let filled = 0;
      for (let count = -1; count !== 0 && filled < limit; filled += count) {
        count = readSync(descriptor, bytes, filled, limit - filled, null);
      }
      return bytes.subarray(0, filled);
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  },
};

/** The text of an `@` file or of a `-XX:VMOptionsFile`. */
export function readOptionFile(files: LauncherFiles, path: string): string {
  const bytes = files.readUpTo(path, MAX_OPTION_FILE_SIZE + 1);
  if (!bytes) throw new CommandLineError(`Error: could not open \`${path}'`);
  if (bytes.length > MAX_OPTION_FILE_SIZE) {
    throw new CommandLineError(
      `Error: Argument file ${path} is larger than ${MAX_OPTION_FILE_SIZE >> 20} MiB`,
    );
  }
  // As in java, a byte that is not UTF-8 becomes U+FFFD, which does no harm in a comment.
  const text = new TextDecoder().decode(bytes);
  if (!text.includes('\0')) return text;
  throw new CommandLineError(`Error: Argument file ${path} is not UTF-8 text`);
}
