import { ClassFormatError } from './errors.js';

/** How many characters are passed to one call, well within any engine's limit on arguments. */
const chunkLength = 4096;

/**
 * Decodes modified UTF-8 (JVMS §4.4.7), in which NUL takes two bytes and each surrogate three.
 * @param allowOverlong accepts characters written longer than need be, as class files before
 *   version 48 may have them.
 * @throws ClassFormatError if the bytes are malformed.
 */
export function decodeModifiedUtf8(
  bytes: Uint8Array,
  start = 0,
  end = bytes.length,
  allowOverlong = false,
): string {
  let at = start;
  if (end - start <= chunkLength) {
    // A plain array is passed as arguments much faster than a view.
    const ascii = new Array<number>(end - start);
    for (; at < end && bytes[at] < 0x80 && bytes[at] !== 0; at++) ascii[at - start] = bytes[at];
    if (at === end) return String.fromCharCode.apply(undefined, ascii);
  }

  const units = new Uint16Array(end - start);
  let count = 0;
  for (at = start; at < end;) {
    const lead = bytes[at];
    const length = lead < 0x80 ? 1 : lead >> 5 === 0b110 ? 2 : lead >> 4 === 0b1110 ? 3 : 0;
    let legal = lead !== 0 && length !== 0 && at + length <= end;
    let unit = length === 1 ? lead : lead & (0x7f >> length);
    for (let next = at + 1; next < at + length; next++) {
      legal &&= bytes[next] >> 6 === 0b10;
      unit = (unit << 6) | (bytes[next] & 0x3f);
    }
    if (!legal || (!allowOverlong && length !== encodedLength(unit))) {
      throw new ClassFormatError('Illegal UTF8 string in constant pool', at);
    }
    units[count++] = unit;
    at += length;
  }
  return fromCharCodes(units.subarray(0, count));
}

function fromCharCodes(units: Uint16Array): string {
  if (units.length <= chunkLength) return Reflect.apply(String.fromCharCode, undefined, units);
  let text = '';
  for (let at = 0; at < units.length; at += chunkLength) {
    text += fromCharCodes(units.subarray(at, at + chunkLength));
  }
  return text;
}

function encodedLength(unit: number): number {
  return unit >= 0x800 ? 3 : unit >= 0x80 || unit === 0 ? 2 : 1;
}

/** Encodes any JavaScript string, lone surrogates included, as modified UTF-8. */
export function encodeModifiedUtf8(text: string): Uint8Array {
  let size = 0;
  for (let index = 0; index < text.length; index++) size += encodedLength(text.charCodeAt(index));

  const bytes = new Uint8Array(size);
  for (let index = 0, at = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const length = encodedLength(unit);
    if (length === 1) {
      bytes[at++] = unit;
      continue;
    }
    if (length === 2) {
      bytes[at++] = 0xc0 | (unit >> 6);
    } else {
      bytes[at++] = 0xe0 | (unit >> 12);
      bytes[at++] = 0x80 | ((unit >> 6) & 0x3f);
    }
    bytes[at++] = 0x80 | (unit & 0x3f);
  }
  return bytes;
}
