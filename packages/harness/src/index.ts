export type { HarnessClasses } from './classes.js';
export {
  type ClassInput,
  Harness,
  type HarnessNative,
  type HarnessOptions,
  type Outcome,
} from './harness.js';
export type { ArrayElements, HarnessHeap } from './heap.js';
