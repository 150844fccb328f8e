import type { Vm } from '@zerospot/runtime';
import { encodeUtf8 } from './environment.js';
import { orUndefined } from './errors.js';
import { FileMapping } from './file-mapping.js';

/**
 * The JDK's `lib/modules`, mapped once and for good. The library reads its index a byte at a time,
 * for every class and resource, and so does the copy of that code in `jrt-fs.jar`.
 */
export class ImageMapping {
  /** 0 until it is mapped. */
  address = 0;

  constructor(private readonly vm: Vm) {}

  /** Whether a descriptor is open on the image, and `size` is all of it. */
  isImage(descriptor: number, size: number): boolean {
    const { host, options } = this.vm;
    if (size < (options.image.indexBytes ?? Infinity)) return false;
    const image = orUndefined(() => host.status(encodeUtf8(`${options.javaHome}/lib/modules`)));
    const { device, inode } = host.status(descriptor);
    return image?.size === size && image.device === device && image.inode === inode;
  }

  /** Takes over a descriptor of the image, and returns the image's address. */
  map(descriptor: number, size: number): number {
    const { vm } = this;
    if (this.address !== 0) vm.host.close(descriptor);
    return (this.address ||= vm.nativeMemory.mapWithResidentHead(
      new FileMapping(vm, descriptor, 0, size),
      vm.options.image.indexBytes!,
    ));
  }
}
