import type {
  ByteString,
  FileStatus,
  Host,
  JavaThread,
  OpenOptions,
  Routine,
} from '@zerospot/runtime';
import { Errno, errnoOf, orUndefined } from './errors.js';

/** The kinds of file in `st_mode`. */
export const enum FileType {
  mask = 0o170000,
  directory = 0o040000,
  regular = 0o100000,
}

const CHUNK_BYTES = 8192;
const REOPEN_MILLIS = 5;

export function typeOf(status: FileStatus): FileType {
  return status.mode & FileType.mask;
}

export function toByteString(bytes: Uint8Array): ByteString {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    const chunk = bytes.subarray(at, at + CHUNK_BYTES);
    text += String.fromCharCode.apply(undefined, chunk as unknown as number[]);
  }
  return text;
}

export function fromByteString(text: ByteString): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** The start of one of the system's own files, by default all of it. Undefined if it is unreadable. */
export function readSystemFile(
  host: Host,
  path: ByteString,
  limit: number = Infinity,
): ByteString | undefined {
  return orUndefined(() => {
    const descriptor = host.open(path, { access: 'read' });
    try {
      let text = '';
      while (text.length < limit) {
        const bytes = host.read(descriptor, CHUNK_BYTES);
        if (!bytes?.length) break;
        text += toByteString(bytes);
      }
      return text;
    } finally {
      host.close(descriptor);
    }
  });
}

/** Writes to a file that never blocks, at a position or else at the descriptor's own. */
export function writeFully(
  host: Host,
  descriptor: number,
  bytes: Uint8Array,
  position?: number,
): void {
  for (let done = 0; done < bytes.length;) {
    const at = position === undefined ? undefined : position + done;
    done += host.write(descriptor, bytes.subarray(done), at) ?? 0;
  }
}

/** Opens a file, and waits if it is a named pipe that has no reader yet. */
export function* openFile(
  thread: JavaThread,
  path: ByteString,
  options: OpenOptions,
): Routine<number> {
  const { host } = thread.vm;
  for (;;) {
    try {
      return host.open(path, options);
    } catch (error) {
      if (errnoOf(error) !== Errno.wouldBlock) throw error;
    }
    yield* thread.block(thread.deadlineIn(REOPEN_MILLIS));
  }
}
