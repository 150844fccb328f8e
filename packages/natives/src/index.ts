export { startMainThread } from './boot/create-vm.js';
export { PER_RUN_PROPERTY } from './boot/environment.js';
export { JavaLauncher } from './boot/java-launcher.js';
export { makeSnapshot } from './boot/make-snapshot.js';
export { withDriveLetters } from './library/drive-letters.js';
export { jdk17, jdkNatives } from './library/jdk17.js';
export type { JdkLibrary, MainShape } from './library/release.js';
export { jdkLibraries } from './library/releases.js';
export { attachThread } from './library/threads.js';
