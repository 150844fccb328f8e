export {
  Heap,
  type CollectionOptions,
  type CollectionResult,
  type HeapOptions,
  type HeapState,
} from './heap.js';
export type { ReferenceLayout } from './reference-processor.js';
export type { CollectibleClasses, SuspendedStacks, Roots } from './roots.js';
export { youngGenerationBytes } from './size-policy.js';
