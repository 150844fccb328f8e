import { javaLang, type Mapping, type Vm } from '@zerospot/runtime';
import { orUndefined, succeeds } from './errors.js';
import { writeFully } from './files.js';

export const PAGE_BYTES = 4096;
/** At most 16 MiB of one mapping is kept. */
const CACHED_PAGES = 4096;
/** How many reads may pass before a mapping shows what another process has written. */
const READS_PER_REFRESH = 4096;

/** Counts the moments at which a VM may have changed some file. */
class FileChanges {
  count = 0;
}

/** Makes every mapping look at its file again. */
export function noteFileChange(vm: Vm): void {
  vm.attachment(FileChanges).count++;
}

function fault(): unknown {
  return javaLang('InternalError', 'a fault occurred in an unsafe memory access operation');
}

/** Calls `visit` for the part of a range that lies in each page, with its place in both. */
function forEachPage(
  offset: number,
  length: number,
  visit: (page: number, within: number, done: number, count: number) => void,
): void {
  for (let done = 0; done < length;) {
    const within = (offset + done) % PAGE_BYTES;
    const count = Math.min(PAGE_BYTES - within, length - done);
    visit(offset + done - within, within, done, count);
    done += count;
  }
}

/** A mapped file that never changes. Node has no `mmap`, so pages are read when they are touched. */
export class FileMapping implements Mapping {
  protected readonly pages = new Map<number, Uint8Array>();

  constructor(
    protected readonly vm: Vm,
    readonly descriptor: number,
    protected readonly start: number,
    readonly size: number,
  ) {}

  read(offset: number, length: number): Uint8Array {
    const within = offset % PAGE_BYTES;
    if (within + length > PAGE_BYTES) return this.fetch(offset, length);
    return this.page(offset - within).subarray(within, within + length);
  }

  protected page(offset: number): Uint8Array {
    const { pages } = this;
    let page = pages.get(offset);
    if (page === undefined) {
      if (pages.size >= CACHED_PAGES) pages.clear();
      pages.set(offset, (page = this.fetch(offset, Math.min(PAGE_BYTES, this.size - offset))));
    }
    return page;
  }

  private fetch(offset: number, length: number): Uint8Array {
    const bytes = orUndefined(() =>
      this.vm.host.read(this.descriptor, length, this.start + offset),
    );
    if (bytes?.length !== length) throw fault();
    // A copy, since pages are stored into and the Host may give the same bytes to a replay.
    return new Uint8Array(bytes);
  }
}

/** `MapMode.READ_ONLY`: it follows changes to the file. */
export class ReadOnlyMapping extends FileMapping {
  protected readonly changes = this.vm.attachment(FileChanges);
  protected changesSeen = 0;
  private reads = 0;

  override read(offset: number, length: number): Uint8Array {
    this.refresh();
    return super.read(offset, length);
  }

  protected refresh(): void {
    if (this.changesSeen === this.changes.count && ++this.reads < READS_PER_REFRESH) return;
    this.pages.clear();
    this.changesSeen = this.changes.count;
    this.reads = 0;
  }
}

/** `MapMode.READ_WRITE`: each store goes to the file at once. */
export class SharedMapping extends ReadOnlyMapping {
  write(offset: number, bytes: Uint8Array): void {
    const { host } = this.vm;
    this.refresh();
    if (!succeeds(() => writeFully(host, this.descriptor, bytes, this.start + offset)))
      throw fault();
    this.changesSeen = ++this.changes.count;
    forEachPage(offset, bytes.length, (page, within, done, count) =>
      this.pages.get(page)?.set(bytes.subarray(done, done + count), within),
    );
  }
}

/** `MapMode.PRIVATE`: a page is copied when it is first stored into. */
export class PrivateMapping extends ReadOnlyMapping {
  private readonly copies = new Map<number, Uint8Array>();

  override read(offset: number, length: number): Uint8Array {
    const bytes = super.read(offset, length).slice();
    forEachPage(offset, length, (page, within, done, count) => {
      const copy = this.copies.get(page);
      if (copy) bytes.set(copy.subarray(within, within + count), done);
    });
    return bytes;
  }

  write(offset: number, bytes: Uint8Array): void {
    this.refresh();
    forEachPage(offset, bytes.length, (page, within, done, count) => {
      const copy = this.copies.get(page) ?? this.page(page).slice();
      copy.set(bytes.subarray(done, done + count), within);
      this.copies.set(page, copy);
    });
  }
}
