import { jdk17 } from './jdk17.js';
import { jdk21 } from './jdk21.js';
import { jdk25 } from './jdk25.js';
import type { JdkLibrary } from './release.js';

/** The class libraries that zerospot boots, by release. */
export const jdkLibraries: ReadonlyMap<number, JdkLibrary> = new Map(
  [jdk17, jdk21, jdk25].map((library) => [library.release, library]),
);
