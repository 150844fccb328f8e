import { accessSync, constants, statSync } from 'node:fs';
import { type ByteString, Errno, HostError } from '@zerospot/runtime';
import { attempt, isErrno, toPath } from './system.js';

/**
 * The file that `execvp` would run in a directory, as a path from there. It is not tidied as text,
 * since `link/..` need not be where `link` is.
 */
export function findProgram(
  name: ByteString,
  searchPath: ByteString,
  directory: ByteString,
): ByteString {
  attempt(() => accessSync(toPath(`${directory}/.`), constants.X_OK));
  const isPath = name.includes('/');
  const candidates = isPath
    ? [name]
    : searchPath.split(':').map((folder) => `${folder || '.'}/${name}`);
  let reason: unknown = new HostError(Errno.ENOENT);
  for (const candidate of name === '' ? [] : candidates) {
    const path = toPath(candidate.startsWith('/') ? candidate : `${directory}/${candidate}`);
    try {
      const status = attempt(() => statSync(path, { throwIfNoEntry: isPath }));
      if (status === undefined) continue;
      if (!status.isFile()) throw new HostError(Errno.EACCES);
      attempt(() => accessSync(path, constants.X_OK));
      return candidate;
    } catch (error) {
      if (isPath || isErrno(error, Errno.EACCES)) reason = error;
    }
  }
  throw reason;
}
