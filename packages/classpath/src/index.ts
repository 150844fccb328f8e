export { type ByteSource, type FileSystem, MAX_ENTRY_SIZE, memorySource } from './byte-source.js';
export { ClassPath, type ClassPathOptions, expandWildcards, type Resource } from './class-path.js';
export { ArchiveError, isUnreadable } from './errors.js';
export { Jar, type JarEntry } from './jar.js';
export { JImage, type JImageResource } from './jimage.js';
export { Manifest } from './manifest.js';
export { nodeFileSystem } from './node-file-system.js';
export { rewriteJar } from './rewrite-jar.js';
