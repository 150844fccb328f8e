import { type Host, javaLang, type Mapping } from '@zerospot/runtime';
import { orUndefined } from './errors.js';

const PAGE_BYTES = 16384;
/** At most 16 MiB of one mapping is kept, besides the pages that a private one has changed. */
const CACHED_PAGES = 1024;

function fault(): unknown {
  return javaLang('InternalError', 'a fault occurred in an unsafe memory access operation');
}

/** A mapped file. Node has no `mmap`, so pages are read when they are first touched. */
export class FileMapping implements Mapping {
  private readonly pages = new Map<number, Uint8Array>();

  constructor(
    private readonly host: Host,
    private readonly descriptor: number,
    private readonly start: number,
    readonly size: number,
  ) {}

  read(offset: number, length: number): Uint8Array {
    const within = offset % PAGE_BYTES;
    if (within + length <= PAGE_BYTES)
      return this.page(offset - within).subarray(within, within + length);
    return this.fetch(offset, length);
  }

  private page(offset: number): Uint8Array {
    const { pages } = this;
    let page = pages.get(offset);
    if (page === undefined) {
      if (pages.size >= CACHED_PAGES) pages.clear();
      pages.set(offset, (page = this.fetch(offset, Math.min(PAGE_BYTES, this.size - offset))));
    }
    return page;
  }

  private fetch(offset: number, length: number): Uint8Array {
    const bytes = orUndefined(() => this.host.read(this.descriptor, length, this.start + offset));
    if (bytes?.length !== length) throw fault();
    return bytes;
  }
}
