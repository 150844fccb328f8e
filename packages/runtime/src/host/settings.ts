import type { ByteString } from './bytes.js';

/** The system's users and groups, from wherever it keeps them. */
export interface Accounts {
  nameOf(kind: 'user' | 'group', id: number): ByteString | undefined;
  idOf(kind: 'user' | 'group', name: ByteString): number | undefined;
}

/** The system's locales and time zones. */
export interface Locales {
  /** The character set of a locale such as `de_DE`, or undefined if it is not installed. */
  encodingOf(locale: ByteString): string | undefined;
  /** Converts between two character sets. Undefined if the bytes are not all in both. */
  convert(bytes: ByteString, from: string, to: string): ByteString | undefined;
  /** How many seconds local time is now ahead of UTC, given the value of `TZ`. */
  utcOffset(zone: ByteString | undefined): number;
}
