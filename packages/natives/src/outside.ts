import type { NativeTable } from '@zerospot/runtime';
import { consoleNatives } from './java-io/console.js';
import { fileDescriptorNatives, fileCleanableNatives } from './java-io/file-descriptor.js';
import { fileInputStreamNatives } from './java-io/file-input-stream.js';
import { fileOutputStreamNatives } from './java-io/file-output-stream.js';
import { randomAccessFileNatives } from './java-io/random-access-file.js';
import { unixFileSystemNatives } from './java-io/unix-file-system.js';
import { processEnvironmentNatives } from './java-lang/process-environment.js';
import { nativeImageBufferNatives } from './jdk-internal/native-image-buffer.js';
import { nativeLibrariesNatives } from './jdk-internal/native-libraries.js';
import { platformPropertiesNatives } from './jdk-internal/platform-properties.js';
import { signalNatives } from './jdk-internal/signal.js';

/** The natives that reach files, processes and the rest of the system, all through the Host. */
export const outsideNatives: NativeTable[] = [
  consoleNatives,
  fileDescriptorNatives,
  fileCleanableNatives,
  fileInputStreamNatives,
  fileOutputStreamNatives,
  randomAccessFileNatives,
  unixFileSystemNatives,
  processEnvironmentNatives,
  nativeImageBufferNatives,
  nativeLibrariesNatives,
  platformPropertiesNatives,
  signalNatives,
];
