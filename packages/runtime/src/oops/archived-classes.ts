import type { ClassLoaderData } from './class-loader-data.js';
import type { ClassOrigin, Klass } from './klass.js';

/**
 * The classes that an earlier run has linked. Each is *dormant* until its loader defines it again: its
 * records exist, but nothing that runs leads to them. The VM tells of each step that lets it use more.
 */
export interface ArchivedClasses {
  /** The dormant class that was made from exactly this file, or for the boot loader from the image. */
  find(loader: ClassLoaderData, name: string, origin?: ClassOrigin): Klass | undefined;
  /** Makes it its loader's, unless that has a class of its name, or it had other supertypes than these. */
  adopt(klass: Klass, supertypes: readonly Klass[], origin?: ClassOrigin): boolean;
  /** A constant of `owner` has resolved to `klass`. */
  noteResolved(owner: Klass, klass: Klass): void;
  /** A constant of `owner` has failed to resolve, and so must fail for good (JVMS §5.4.3). */
  noteFailure(owner: Klass): void;
  noteInitialized(klass: Klass): void;
  /** Gives out no more classes. */
  close(): void;
}
