import { type ByteString, type Host, natives, type Vm } from '@zerospot/runtime';
import { Environment } from '../system/environment.js';
import { orUndefined } from '../system/errors.js';
import { readSystemFile } from '../system/files.js';

const LOCAL_ZONE = '/etc/localtime';
const ZONE_FOLDER = '/usr/share/zoneinfo';
/** A TZ such as `JST-9`: a name, and the hours and minutes to add to get UTC. */
const POSIX_ZONE = /^(?:[a-z]{3,}|<[^>]*>)([+-]?)(\d\d?)(?::(\d\d))?/i;

function zoneVariable(vm: Vm): ByteString | undefined {
  return vm.attachment(Environment).variables.get('TZ');
}

/** The name of the first zone, at or under `path`, whose file has these contents. */
function findZone(host: Host, path: ByteString, contents: ByteString): ByteString | undefined {
  const names = orUndefined(() => host.list(path));
  if (names === undefined) {
    const isSame = orUndefined(() => host.status(path).size) === contents.length;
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
  const declared = readSystemFile(host, '/etc/timezone')?.split('\n')[0];
  if (declared) return declared;
  const linked = orUndefined(() => host.readLink(LOCAL_ZONE))?.split('zoneinfo/')[1];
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
    const [, sign, hours = '0', minutes = '00'] = POSIX_ZONE.exec(zoneVariable(vm) ?? '') ?? [];
    const offset = `${sign === '-' ? '+' : '-'}${hours.padStart(2, '0')}:${minutes}`;
    return vm.strings.create(offset.endsWith('00:00') ? 'GMT' : `GMT${offset}`);
  },
});
