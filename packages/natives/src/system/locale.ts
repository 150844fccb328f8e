import type { ByteString, Host } from '@zerospot/runtime';
import { orUndefined } from './errors.js';
import { fromByteString, readSystemFile } from './files.js';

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
const CATEGORIES = ['MESSAGES', 'CTYPE', 'NUMERIC', 'TIME', 'COLLATE', 'MONETARY'];
const SCRIPTS: Partial<Record<string, string>> = {
  arabic: 'Arab',
  cyrillic: 'Cyrl',
  devanagari: 'Deva',
  iqtelif: 'Latn',
  latin: 'Latn',
};
const LOCALE_FOLDER = '/usr/lib/locale';
const LOCALE_NAME = /^([^_.@]*)(?:_([^.@]*))?(?:\.([^@]*))?(?:@(.*))?$/;

function isPortable(name: string): boolean {
  return name === 'C' || name === 'POSIX';
}

/** The names in glibc's archive of locales. Its header gives their offset and size. */
function archivedLocales(host: Host): string[] {
  const path = `${LOCALE_FOLDER}/locale-archive`;
  const header = readSystemFile(host, path, 28);
  if (header === undefined || header.length < 28) return [];
  const words = new DataView(fromByteString(header).buffer);
  const start = words.getUint32(20, true);
  const end = start + words.getUint32(24, true);
  return readSystemFile(host, path, end)?.slice(start, end).split('\0') ?? [];
}

/** Only glibc needs a locale to be installed. It spells `UTF-8` as `utf8`. */
function isInstalled(host: Host, name: string): boolean {
  if (isPortable(name)) return true;
  const folders = orUndefined(() => host.list(LOCALE_FOLDER));
  if (folders === undefined) return true;
  const normal = name.replace(/(?<=\.)[^@]*/, (set) => set.toLowerCase().replace(/[^a-z\d]/g, ''));
  return (
    folders.includes(name) || folders.includes(normal) || archivedLocales(host).includes(normal)
  );
}

function parseLocale(name: string): Locale {
  const parts = LOCALE_NAME.exec(name);
  if (isPortable(name) || !parts) return C_LOCALE;
  const [, language, country, set, modifier] = parts;
  const fallback = modifier === 'euro' ? 'ISO-8859-15' : 'ISO-8859-1';
  return {
    language: isPortable(language) ? 'en' : language,
    country,
    script: SCRIPTS[modifier],
    variant: modifier === 'nynorsk' ? 'NY' : undefined,
    encoding:
      set
        ?.toUpperCase()
        .replace(/^UTF8$/, 'UTF-8')
        .replace(/^ISO8859-?/, 'ISO-8859-') ?? fallback,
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
  return [...new Set(names)].every((name) => isInstalled(host, name))
    ? { display: parseLocale(names[0]), format: parseLocale(names[1]) }
    : { display: C_LOCALE, format: C_LOCALE };
}
