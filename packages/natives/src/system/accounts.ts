import type { ByteString, Host } from '@zerospot/runtime';
import { readSystemFile } from './files.js';

/** Users or groups. Only the files are consulted, and no directory service. */
export type AccountKind = 'passwd' | 'group';

function accounts(host: Host, kind: AccountKind): { name: ByteString; id: number }[] {
  const lines = readSystemFile(host, `/etc/${kind}`)?.split('\n') ?? [];
  return lines.map((line) => line.split(':')).map(([name, , id]) => ({ name, id: Number(id) }));
}

export function accountName(host: Host, kind: AccountKind, id: number): ByteString | undefined {
  return accounts(host, kind).find((account) => account.id === id >>> 0)?.name;
}

export function accountId(host: Host, kind: AccountKind, name: ByteString): number | undefined {
  return accounts(host, kind).find((account) => account.name === name && account.id >= 0)?.id;
}

/** This process's ids. For `Uid` and `Gid` the real one comes first, and then the effective one. */
export function ownIds(host: Host, label: 'Uid' | 'Gid' | 'Groups'): bigint[] {
  const line = readSystemFile(host, '/proc/self/status')
    ?.split('\n')
    .find((text) => text.startsWith(`${label}:`));
  return line?.match(/\d+/g)?.map(BigInt) ?? [];
}
