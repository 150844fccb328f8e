import type { NativeTable } from '@zerospot/runtime';
import { classNatives } from './java-lang/class.js';
import { classLoaderNatives } from './java-lang/class-loader.js';
import { mathNatives } from './java-lang/math.js';
import { moduleNatives } from './java-lang/module.js';
import { objectNatives } from './java-lang/object.js';
import { runtimeNatives } from './java-lang/runtime.js';
import { stackTraceElementNatives } from './java-lang/stack-trace-element.js';
import { stringNatives } from './java-lang/string.js';
import { systemNatives } from './java-lang/system.js';
import { textIntrinsics } from './java-lang/text-intrinsics.js';
import { threadNatives } from './java-lang/thread.js';
import { throwableNatives } from './java-lang/throwable.js';
import { referenceNatives } from './java-lang-ref/reference.js';
import { accessControllerNatives } from './java-security/access-controller.js';
import { bootLoaderNatives } from './jdk-internal/boot-loader.js';
import { perfNatives } from './jdk-internal/perf.js';
import { unsafeNatives } from './jdk-internal/unsafe.js';
import { unsafeAccessNatives } from './jdk-internal/unsafe-access.js';
import { unsafeMemoryNatives } from './jdk-internal/unsafe-memory.js';
import { vmNatives } from './jdk-internal/vm.js';
import { vmPropertiesNatives } from './jdk-internal/vm-properties.js';

/** The natives of objects, classes, threads and memory. */
export const coreNatives: NativeTable[] = [
  accessControllerNatives,
  bootLoaderNatives,
  classLoaderNatives,
  classNatives,
  ...mathNatives,
  moduleNatives,
  objectNatives,
  perfNatives,
  ...referenceNatives,
  ...runtimeNatives,
  stackTraceElementNatives,
  ...stringNatives,
  ...textIntrinsics,
  systemNatives,
  threadNatives,
  throwableNatives,
  ...unsafeAccessNatives,
  unsafeMemoryNatives,
  unsafeNatives,
  ...vmNatives,
  vmPropertiesNatives,
];
