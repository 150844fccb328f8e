import { type ByteString, type Host, natives, type Vm } from '@zerospot/runtime';
import { Environment } from '../system/environment.js';
import { orUndefined } from '../system/errors.js';
import { readSystemFile } from '../system/files.js';

const LOCAL_ZONE = '/etc/localtime';
const ZONE_FOLDER = '/usr/share/zoneinfo';

function zoneVariable(vm: Vm): ByteString | undefined {
  return vm.attachment(Environment).variables.get('TZ');
}

/** The name of the first zone, at or under `path`, whose file has these contents. */
function findZone(host: Host, path: ByteString, contents: ByteString): ByteString | undefined {
  const names = orUndefined(() => host.paths.list(path));
  if (names === undefined) {
    const isSame = orUndefined(() => Number(host.paths.status(path).size)) === contents.length;
    return isSame && readSystemFile(host, path) === contents ? path : undefined;
  }
  // The names of zones begin with a capital, unlike `posixrules` and the folder `right`.
  for (const name of ['UTC', ...names].filter((entry) => /^[A-Z]/.test(entry))) {
    const found = findZone(host, `${path}/${name}`, contents);
    if (found) return found;
  }
  return undefined;
}

function systemZone(host: Host): ByteString | undefined {
  const linked = orUndefined(() => host.paths.readLink(LOCAL_ZONE))?.split('zoneinfo/')[1];
  if (linked) return linked.replace(/\/+/g, '/');
  const contents = readSystemFile(host, LOCAL_ZONE);
  return contents && findZone(host, ZONE_FOLDER, contents)?.slice(ZONE_FOLDER.length + 1);
}

export const timeZoneNatives = natives('java/util/TimeZone', {
  'getSystemTimeZoneID(Ljava/lang/String;)Ljava/lang/String;': ({ vm }) =>
    vm.strings.createOrNull(
      (zoneVariable(vm) || systemZone(vm.host))?.replace(/^:?(posix\/)?/, ''),
    ),

  // Asked when the zone is not one that Java knows by name.
  'getSystemGMTOffsetID()Ljava/lang/String;': ({ vm }) => {
    const minutes = Math.trunc(vm.host.locales.utcOffset(zoneVariable(vm)) / 60);
    const digits = (value: number): string => String(Math.abs(Math.trunc(value))).padStart(2, '0');
    const offset = `${minutes < 0 ? '-' : '+'}${digits(minutes / 60)}:${digits(minutes % 60)}`;
    return vm.strings.create(minutes === 0 ? 'GMT' : `GMT${offset}`);
  },
});
