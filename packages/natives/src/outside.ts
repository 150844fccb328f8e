import type { NativeTable } from '@zerospot/runtime';
import { unixSystemNatives } from './com-sun-security/unix-system.js';
import { consoleNatives } from './java-io/console.js';
import { fileDescriptorNatives, fileCleanableNatives } from './java-io/file-descriptor.js';
import { fileInputStreamNatives } from './java-io/file-input-stream.js';
import { fileOutputStreamNatives } from './java-io/file-output-stream.js';
import { randomAccessFileNatives } from './java-io/random-access-file.js';
import { unixFileSystemNatives } from './java-io/unix-file-system.js';
import { processEnvironmentNatives } from './java-lang/process-environment.js';
import { processHandleNatives, processInfoNatives } from './java-lang/process-handle-impl.js';
import { processNatives } from './java-lang/process-impl.js';
import { mappedMemoryNatives } from './java-nio/mapped-memory-utils.js';
import { crc32Natives, adler32Natives } from './java-util-zip/checksums.js';
import { deflaterNatives } from './java-util-zip/deflater.js';
import { inflaterNatives } from './java-util-zip/inflater.js';
import { preferencesNatives } from './java-util/file-system-preferences.js';
import { timeZoneNatives } from './java-util/time-zone.js';
import { cgroupMetricsNatives } from './jdk-internal/cgroup-metrics.js';
import { nativeImageBufferNatives } from './jdk-internal/native-image-buffer.js';
import { nativeLibrariesNatives } from './jdk-internal/native-libraries.js';
import { platformPropertiesNatives } from './jdk-internal/platform-properties.js';
import { signalNatives } from './jdk-internal/signal.js';
import { systemQueryNatives } from './jdk-internal/system-queries.js';
import { networkNatives } from './network.js';
import { fileChannelNatives } from './sun-nio-ch/file-channel-impl.js';
import { fileDispatcherNatives } from './sun-nio-ch/file-dispatcher-impl.js';
import { fileKeyNatives } from './sun-nio-ch/file-key.js';
import { ioUtilNatives } from './sun-nio-ch/io-util.js';
import { nativeThreadNatives } from './sun-nio-ch/native-thread.js';
import {
  linuxNativeDispatcherNatives,
  mountTableNatives,
} from './sun-nio-fs/linux-native-dispatcher.js';
import { linuxWatchServiceNatives } from './sun-nio-fs/linux-watch-service.js';
import { unixCopyFileNatives } from './sun-nio-fs/unix-copy-file.js';
import { unixNativeDispatcherNatives } from './sun-nio-fs/unix-native-dispatcher.js';
import { rmiNatives } from './sun-rmi/gc.js';

/** The natives that reach files, processes and the rest of the system, all through the Host. */
export const outsideNatives: NativeTable[] = [
  unixSystemNatives,
  consoleNatives,
  fileDescriptorNatives,
  fileCleanableNatives,
  fileInputStreamNatives,
  fileOutputStreamNatives,
  randomAccessFileNatives,
  unixFileSystemNatives,
  processEnvironmentNatives,
  processHandleNatives,
  processInfoNatives,
  processNatives,
  ...networkNatives,
  mappedMemoryNatives,
  crc32Natives,
  adler32Natives,
  deflaterNatives,
  inflaterNatives,
  preferencesNatives,
  timeZoneNatives,
  cgroupMetricsNatives,
  nativeImageBufferNatives,
  nativeLibrariesNatives,
  platformPropertiesNatives,
  signalNatives,
  ...systemQueryNatives,
  fileChannelNatives,
  fileDispatcherNatives,
  fileKeyNatives,
  ioUtilNatives,
  nativeThreadNatives,
  linuxNativeDispatcherNatives,
  mountTableNatives,
  linuxWatchServiceNatives,
  unixCopyFileNatives,
  unixNativeDispatcherNatives,
  rmiNatives,
];
