import type { ByteString, Host } from '@zerospot/runtime';

/** A POSIX locale, `language_COUNTRY.encoding@modifier`, in Java's terms. */
export interface Locale {
  readonly language: string;
  readonly country?: string;
  readonly script?: string;
  readonly variant?: string;
  readonly encoding: string;
}

/** The locale for messages, and the one for characters and formats. */
export interface Locales {
  readonly display: Locale;
  readonly format: Locale;
}

export const ASCII = 'ANSI_X3.4-1968';
const C_LOCALE: Locale = { language: 'en', country: 'US', encoding: ASCII };
const CATEGORIES =
  'MESSAGES CTYPE NUMERIC TIME COLLATE MONETARY PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION'.split(
    ' ',
  );
const SCRIPTS: Partial<Record<string, string>> = {
  arabic: 'Arab',
  cyrillic: 'Cyrl',
  devanagari: 'Deva',
  iqtelif: 'Latn',
  latin: 'Latn',
};
const LOCALE_NAME = /^([^_.@]*)(?:_([^.@]*))?(?:\.([^@]*))?(?:@(.*))?$/;

function isPortable(name: string): boolean {
  return name === 'C' || name === 'POSIX';
}

function parseLocale(name: string, encoding: string): Locale {
  const parts = LOCALE_NAME.exec(name);
  if (isPortable(name) || !parts) return { ...C_LOCALE, encoding };
  const [, language, country, , modifier] = parts;
  return {
    language: isPortable(language) ? 'en' : language,
    country,
    script: SCRIPTS[modifier],
    variant: modifier === 'nynorsk' ? 'NY' : undefined,
    encoding,
  };
}

/** What `setlocale(LC_ALL, "")` chooses: if any category's locale is missing, all are C. */
export function findLocales(
  host: Host,
  variable: (name: string) => ByteString | undefined,
): Locales {
  const names = CATEGORIES.map(
    (category) => variable('LC_ALL') || variable(`LC_${category}`) || variable('LANG') || 'C',
  );
  const encodings = new Map(
    [...new Set(names)].map((name) => [name, host.locales.encodingOf(name)]),
  );
  if ([...encodings.values()].includes(undefined)) return { display: C_LOCALE, format: C_LOCALE };
  const [display, format] = names
    .slice(0, 2)
    .map((name) => parseLocale(name, encodings.get(name)!));
  return { display, format };
}
