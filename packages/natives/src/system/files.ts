import type {
  ByteString,
  FileStatus,
  Host,
  JavaThread,
  OpenOptions,
  Routine,
} from '@zerospot/runtime';
import { orUndefined } from './errors.js';
import { awaitJob } from './jobs.js';

/** The kinds of file in `st_mode`. */
export const enum FileType {
  mask = 0o170000,
  directory = 0o040000,
  blockDevice = 0o060000,
  regular = 0o100000,
  link = 0o120000,
}

const CHUNK_BYTES = 8192;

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
    const descriptor = host.files.open(path, { access: 'read' });
    if (typeof descriptor !== 'number') return undefined;
    try {
      const chunk = new Uint8Array(CHUNK_BYTES);
      let text = '';
      while (text.length < limit) {
        const count = host.files.read(descriptor, chunk);
        if (!count) break;
        text += toByteString(chunk.subarray(0, count));
      }
      return text;
    } finally {
      host.files.close(descriptor);
    }
  });
}

/** Opens a file, and waits for the other end if it is a named pipe. */
export function* openFile(
  thread: JavaThread,
  path: ByteString,
  options: OpenOptions,
): Routine<number> {
  const opened = thread.vm.host.files.open(path, options);
  return typeof opened === 'number' ? opened : yield* awaitJob(thread, opened);
}

/** Waits until a file's changes are on its device. */
export function* syncFile(thread: JavaThread, descriptor: number, withMetadata: boolean): Routine {
  yield* awaitJob(thread, thread.vm.host.files.sync(descriptor, withMetadata));
}
