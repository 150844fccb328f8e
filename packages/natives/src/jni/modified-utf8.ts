import type { ProcessMemory } from './machine/process-memory.js';

/** Few enough to pass as the arguments of one call. */
const CHUNK = 8192;

const isContinuation = (byte: number): boolean => byte >> 6 === 0b10;

export function textOf(units: Uint8Array | Uint16Array): string {
  let text = '';
  for (let at = 0; at < units.length; at += CHUNK)
    text += Reflect.apply(String.fromCharCode, undefined, units.subarray(at, at + CHUNK));
  return text;
}

/**
 * A C string in modified UTF-8 (JVMS §4.4.7), or undefined for NULL. Libraries do pass other bytes,
 * so those are read as HotSpot reads them: each is a character, and the text loses as many at its end.
 */
export function textAt(memory: ProcessMemory, address: number): string | undefined {
  if (address === 0) return undefined;
  const bytes = memory.stringAt(address);
  let length = 0;
  for (const byte of bytes) if (!isContinuation(byte)) length++;
  if (length === bytes.length) return textOf(bytes);

  const units = new Uint16Array(length);
  for (let index = 0, at = 0; index < length; index++) {
    const [lead, second, third] = [bytes[at++], bytes[at], bytes[at + 1]];
    if (lead >> 5 === 0b110 && isContinuation(second)) {
      units[index] = ((lead & 0x1f) << 6) | (second & 0x3f);
      at += 1;
    } else if (lead >> 4 === 0b1110 && isContinuation(second) && isContinuation(third)) {
      units[index] = (lead << 12) | ((second & 0x3f) << 6) | (third & 0x3f);
      at += 2;
    } else {
      units[index] = lead;
    }
  }
  return textOf(units);
}
