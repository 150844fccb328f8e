import { type ByteSource, JImage } from '@zerospot/classpath';
import { Errno, HostError } from '@zerospot/runtime';
import type { Report } from '../../compare/src/model.js';
import { Designs } from '../../compare/src/report/designs.js';
import { type Archive, decodeJson } from '../common/archive.js';

/** Where Java sees the JDK. An archive has its files under the same names. */
export const JAVA_HOME = '/jdk';
export const IMAGE_PATH = `${JAVA_HOME}/lib/modules`;

/** The archive's entry `manifest`. */
export interface Manifest {
  readonly version: string;
  readonly release: number;
  /** The modules that the lab has. */
  readonly modules: readonly string[];
  /** The size of the whole image, and the start and length of each part of it that was kept. */
  readonly imageSize: number;
  readonly extents: readonly (readonly [number, number])[];
}

/** A JDK image from which the contents of most modules have been cut. Its index still names them. */
function partialImage({ imageSize, extents }: Manifest, kept: Uint8Array): ByteSource {
  let end = 0;
  const parts = extents.map(([start, length]) => ({
    start,
    bytes: kept.subarray(end, (end += length)),
  }));
  return {
    size: imageSize,
    read(position, length) {
      const { start, bytes } = parts.findLast((part) => part.start <= position)!;
      if (Math.min(position + length, imageSize) > start + bytes.length) {
        throw new HostError(Errno.EIO, 'the lab has only a part of the JDK');
      }
      return bytes.slice(position - start, position - start + length);
    },
    close() {},
  };
}

/** What the build has made for the workers: a part of a JDK, a booted VM, and both designs' code. */
export class Library {
  readonly manifest: Manifest;
  readonly imageFile: ByteSource;
  readonly image: JImage;
  private parsedDesigns: Designs | undefined;

  constructor(readonly archive: Archive) {
    this.manifest = decodeJson(archive.get('manifest')!);
    this.imageFile = partialImage(this.manifest, archive.get(IMAGE_PATH)!);
    this.image = new JImage(this.imageFile);
  }

  get designs(): Designs {
    return (this.parsedDesigns ??= new Designs(decodeJson<Report>(this.archive.get('designs')!)));
  }
}
