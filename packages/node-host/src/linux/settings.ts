import { type Accounts, type ByteString, Errno, HostError, type Locales } from '@zerospot/runtime';
import { ignoreFailure } from '../host/system.js';
import { addressOf, cFunction, cString, type CValue, stringAt, systemCall } from './libc.js';

const lookUps = {
  userById: cFunction('int getpwuid_r(unsigned int, void *, void *, size_t, void *)'),
  userByName: cFunction('int getpwnam_r(void *, void *, void *, size_t, void *)'),
  groupById: cFunction('int getgrgid_r(unsigned int, void *, void *, size_t, void *)'),
  groupByName: cFunction('int getgrnam_r(void *, void *, void *, size_t, void *)'),
};
const newLocale = cFunction('intptr_t newlocale(int, void *, intptr_t)');
const freeLocale = cFunction<void>('void freelocale(intptr_t)');
const localeInformation = cFunction('intptr_t nl_langinfo_l(int, intptr_t)');
const openConverter = systemCall('intptr_t iconv_open(void *, void *)');
const convert = systemCall('long iconv(intptr_t, void *, void *, void *, void *)');
const closeConverter = cFunction('int iconv_close(intptr_t)');
const getVariable = cFunction('intptr_t getenv(void *)');
const setVariable = systemCall('int setenv(void *, void *, int)');
const removeVariable = systemCall('int unsetenv(void *)');
const adoptZone = cFunction<void>('void tzset()');
const localTime = cFunction('intptr_t localtime_r(void *, void *)');

/** Every category of a locale. */
const LC_ALL_MASK = 0x1fbf;
const CODESET = 14;

/** `struct passwd` and `struct group` both begin with a name, a password and an id. */
function findAccount(
  lookUp: (...values: CValue[]) => number,
  key: CValue,
): { name: ByteString; id: number } | undefined {
  const [entry, found] = [Buffer.alloc(48), new BigInt64Array(1)];
  for (let size = 1024; ; size *= 2) {
    const strings = Buffer.alloc(size);
    const errno = lookUp(key, entry, strings, size, found);
    if (errno === Errno.ERANGE) continue;
    if (errno !== 0 && errno !== Errno.ENOENT && errno !== Errno.ESRCH) throw new HostError(errno);
    if (found[0] === 0n) return undefined;
    const start = Number(entry.readBigUInt64LE(0) - addressOf(strings));
    return {
      name: strings.toString('latin1', start, strings.indexOf(0, start)),
      id: entry.readInt32LE(16),
    };
  }
}

export const linuxAccounts: Accounts = {
  nameOf: (kind, id) => findAccount(lookUps[`${kind}ById`], id >>> 0)?.name,
  idOf: (kind, name) => findAccount(lookUps[`${kind}ByName`], cString(name))?.id,
};

/** Makes it the process's zone, and gives the one before. */
function swapZone(zone: ByteString | undefined): ByteString | undefined {
  const name = cString('TZ');
  const address = getVariable(name);
  const before = address === 0 ? undefined : stringAt(address);
  if (zone !== before && zone === undefined) removeVariable(name);
  else if (zone !== before) setVariable(name, cString(zone!), 1);
  adoptZone();
  return before;
}

export const linuxLocales: Locales = {
  encodingOf(name) {
    const locale = newLocale(LC_ALL_MASK, cString(name), 0);
    if (locale === 0) return undefined;
    const encoding = stringAt(localeInformation(CODESET, locale));
    freeLocale(locale);
    return encoding;
  },

  convert(bytes, from, to) {
    // The input, and then room for the output.
    const block = Buffer.alloc(5 * bytes.length);
    const start = block.write(bytes, 'latin1');
    const cell = (value: bigint | number): BigUint64Array => BigUint64Array.of(BigInt(value));
    const room = cell(block.length - start);
    const converter = openConverter(cString(to), cString(from));
    const result = ignoreFailure(() =>
      convert(
        converter,
        cell(addressOf(block)),
        cell(start),
        cell(addressOf(block) + BigInt(start)),
        room,
      ),
    );
    closeConverter(converter);
    return result === undefined
      ? undefined
      : block.toString('latin1', start, block.length - Number(room[0]));
  },

  utcOffset(zone) {
    const GMTOFF = 5;
    const time = new BigInt64Array(7);
    const before = swapZone(zone);
    localTime(BigInt64Array.of(BigInt(Math.floor(Date.now() / 1000))), time);
    swapZone(before);
    return Number(time[GMTOFF]);
  },
};
