import { type ByteString, memoryFault, type Vm } from '@zerospot/runtime';
import { encodeUtf8 } from './environment.js';
import { orUndefined } from './errors.js';

/**
 * The JDK's `lib/modules`, mapped once and for good. The library reads its index a byte at a time,
 * for every class and resource, and so does the copy of that code in `jrt-fs.jar`. So the index is
 * copied into the arena, and the rest is read as it is needed, which every Host can do.
 */
export class ImageMapping {
  /** 0 until it is mapped. */
  address = 0;
  size = 0;

  constructor(private readonly vm: Vm) {}

  /** Whether a descriptor is open on the image, and `size` is all of it. */
  isImage(descriptor: number, size: bigint): boolean {
    const { host, options } = this.vm;
    if (size < (options.image.indexBytes ?? Infinity)) return false;
    const image = orUndefined(() => host.paths.status(this.path));
    const { device, inode } = host.paths.status(descriptor);
    return image?.size === size && image.device === device && image.inode === inode;
  }

  /** Returns the image's address. */
  map(): number {
    const { host, nativeMemory, options } = this.vm;
    if (this.address !== 0) return this.address;
    const descriptor = host.files.open(this.path, { access: 'read' }) as number;
    this.size = Number(host.paths.status(descriptor).size);
    const read = (offset: number, into: Uint8Array): void => {
      if (orUndefined(() => host.files.read(descriptor, into, BigInt(offset))) !== into.length)
        throw memoryFault();
    };
    return (this.address = nativeMemory.mapWithResidentHead(
      { size: this.size, read },
      options.image.indexBytes!,
    ));
  }

  private get path(): ByteString {
    return encodeUtf8(`${this.vm.options.javaHome}/lib/modules`);
  }
}
