import { type FSWatcher, lstatSync, readdirSync, watch } from 'node:fs';
import type { ByteString } from '@zerospot/runtime';
import { InputQueue } from './input-queue.js';
import { OpenFile } from './open-file.js';
import { toPath } from './system.js';

/** The bits of inotify's masks. */
const enum Change {
  modified = 0x2,
  created = 0x100,
  deleted = 0x200,
  watchEnded = 0x8000,
}

/** `struct inotify_event`. The name ends in at least one NUL. */
const enum Record {
  watch = 0,
  mask = 4,
  nameLength = 12,
  name = 16,
}

interface Watch {
  readonly id: number;
  readonly directory: ByteString;
  /** Node says only that a name came or went. This tells which. */
  readonly names: Set<ByteString>;
  readonly watcher: FSWatcher;
  mask: number;
}

function exists(path: ByteString): boolean {
  try {
    return lstatSync(toPath(path)) !== undefined;
  } catch {
    return false;
  }
}

/** An inotify descriptor, made from `fs.watch`. */
export class Watcher extends OpenFile {
  private readonly watches = new Map<number, Watch>();
  private readonly queue = new InputQueue();
  private lastId = 0;

  add(directory: ByteString, mask: number): number {
    let entry = [...this.watches.values()].find((other) => other.directory === directory);
    if (entry === undefined) {
      const id = ++this.lastId;
      const path = toPath(directory);
      const watcher = watch(path, { encoding: 'latin1', persistent: false }, (kind, name) => {
        if (name !== null) this.notice(id, kind, name);
      });
      watcher.on('error', () => this.remove(id));
      entry = { id, directory, names: new Set(readdirSync(path, 'latin1')), watcher, mask };
      this.watches.set(id, entry);
    }
    entry.mask = mask;
    return entry.id;
  }

  remove(id: number): void {
    this.watches.get(id)?.watcher.close();
    this.watches.delete(id);
  }

  override read(length: number): Uint8Array | undefined {
    return this.queue.take(length);
  }

  override available(): number {
    return this.queue.size;
  }

  override close(): void {
    for (const id of [...this.watches.keys()]) this.remove(id);
  }

  private notice(id: number, kind: 'rename' | 'change', name: ByteString): void {
    const entry = this.watches.get(id);
    if (entry === undefined) return;
    const { names, directory } = entry;
    // A change to the directory itself comes under the directory's own name.
    if (!names.has(name) && directory.endsWith(`/${name}`) && !exists(`${directory}/${name}`)) {
      if (exists(directory)) return;
      this.report(id, Change.watchEnded, '');
      this.remove(id);
      return;
    }
    let change = Change.modified;
    if (kind === 'rename') change = names.delete(name) ? Change.deleted : Change.created;
    if (change === Change.created) names.add(name);
    if (entry.mask & change) this.report(id, change, name);
  }

  private report(id: number, change: Change, name: ByteString): void {
    const nameLength = name === '' ? 0 : (name.length + 16) & ~15;
    const record = Buffer.alloc(Record.name + nameLength);
    record.writeInt32LE(id, Record.watch);
    record.writeInt32LE(change, Record.mask);
    record.writeInt32LE(nameLength, Record.nameLength);
    record.write(name, Record.name, 'latin1');
    this.queue.add(record);
    this.reportReady();
  }
}
