export { Arena, type Address, type ArenaSizes, type Ref } from './arena.js';
export { ArenaExhaustedError, type BumpAllocator, type Region } from './bump-allocator.js';
export { drawHash, HASH_SHIFTS } from './identity-hash.js';
export {
  arraySize,
  clearSelectors,
  elementShiftOf,
  lookUpSelector,
  newKlassRecord,
  objectSize,
  quickSubtypeCheck,
  selectorsOf,
  setSelector,
  type KlassShape,
} from './klass-record.js';
export type { Malloc } from './malloc.js';
