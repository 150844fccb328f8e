import type { NativeTable } from '@zerospot/runtime';
import { objectStreamClassNatives, userLoaderNatives } from './java-io/object-stream-class.js';
import { methodHandleNatives } from './java-lang-invoke/method-handle.js';
import { methodHandleNativesNatives } from './java-lang-invoke/method-handle-natives.js';
import { arrayNatives } from './java-lang-reflect/array.js';
import { constantPoolNatives } from './java-lang-reflect/constant-pool.js';
import { executableNatives } from './java-lang-reflect/executable.js';
import { fieldNatives, unsafeFieldNatives } from './java-lang-reflect/field.js';
import {
  constructorAccessorNatives,
  methodAccessorNatives,
} from './java-lang-reflect/native-accessors.js';
import { reflectionNatives } from './java-lang-reflect/reflection.js';
import { classReflectionNatives } from './java-lang/class-reflection.js';
import { nullPointerExceptionNatives } from './java-lang/null-pointer-exception.js';
import { stackFrameElementNatives } from './java-lang/stack-frame-info.js';
import {
  securityManagerNatives,
  stackStreamFactoryNatives,
  stackWalkerNatives,
} from './java-lang/stack-stream-factory.js';
import { flagNatives } from './management/flag.js';
import { gcInfoNatives } from './management/gc-info.js';
import {
  garbageCollectorNatives,
  memoryManagerNatives,
  memoryNatives,
  memoryPoolNatives,
} from './management/memory.js';
import { notificationNatives } from './management/notifications.js';
import { operatingSystemNatives } from './management/operating-system.js';
import { threadImplNatives } from './management/thread-impl.js';
import {
  classLoadingNatives,
  memoryLoggingNatives,
  vmManagementNatives,
} from './management/vm-management.js';

/** The natives through which a program looks at itself and at its VM. */
export const reflectiveNatives: NativeTable[] = [
  classReflectionNatives,
  arrayNatives,
  constantPoolNatives,
  constructorAccessorNatives,
  executableNatives,
  fieldNatives,
  methodAccessorNatives,
  reflectionNatives,
  unsafeFieldNatives,
  objectStreamClassNatives,
  userLoaderNatives,
  methodHandleNatives,
  methodHandleNativesNatives,
  nullPointerExceptionNatives,
  securityManagerNatives,
  stackFrameElementNatives,
  stackStreamFactoryNatives,
  stackWalkerNatives,
  classLoadingNatives,
  flagNatives,
  garbageCollectorNatives,
  gcInfoNatives,
  memoryLoggingNatives,
  memoryManagerNatives,
  memoryNatives,
  memoryPoolNatives,
  ...notificationNatives,
  operatingSystemNatives,
  threadImplNatives,
  vmManagementNatives,
];
