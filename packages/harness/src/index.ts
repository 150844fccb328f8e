export type { ClassTable } from './class-table.js';
export type { HarnessClass, HarnessField, HarnessMethod } from './harness-class.js';
export { type ClassInput, Harness, type HarnessOptions, type Outcome } from './harness.js';
export type { ArrayElements, HarnessHeap } from './heap.js';
export type { HarnessNative } from './natives.js';
