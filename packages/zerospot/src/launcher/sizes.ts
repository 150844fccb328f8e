export const KIB = 1024;
export const MIB = 1024 * KIB;

/** The arena is 2 GiB, and stacks, metadata and native memory need the rest. */
export const MAX_HEAP_BYTES = 1536 * MIB;
export const DEFAULT_HEAP_BYTES = 1024 * MIB;
export const MIN_HEAP_BYTES = 2 * MIB;
export const MIN_INITIAL_HEAP_BYTES = MIB;

export const MAX_STACK_BYTES = 1024 * MIB;
export const DEFAULT_STACK_BYTES = MIB;
export const MIN_STACK_BYTES = 136 * KIB;

/** Reads a number as HotSpot does: decimal or `0x` hexadecimal, then perhaps k, m, g or t. */
export function parseSize(text: string): number | undefined {
  const match = /^(0x[\da-f]+|\d+)([kmgt])?$/i.exec(text);
  if (!match) return undefined;
  const power = match[2] ? 'kmgt'.indexOf(match[2].toLowerCase()) + 1 : 0;
  const size = Number(match[1]) * KIB ** power;
  return size < 2 ** 64 ? size : undefined;
}
