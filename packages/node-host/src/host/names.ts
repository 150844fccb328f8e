import { AddressFamily, Errno, HostError, type IpAddress, type Names } from '@zerospot/runtime';
import type { HostContext } from './descriptors.js';
import { builtin } from './system.js';

/** What `gai_strerror` says. */
const MESSAGES: Partial<Record<string, string>> = {
  EAI_ADDRFAMILY: 'Address family for hostname not supported',
  EAI_AGAIN: 'Temporary failure in name resolution',
  EAI_FAIL: 'Non-recoverable failure in name resolution',
  EAI_MEMORY: 'Memory allocation failure',
  EAI_NODATA: 'No address associated with hostname',
  EAI_NONAME: 'Name or service not known',
  // Node's answer for a name that is too long, or is no valid international name.
  EINVAL: 'Name or service not known',
};

function failure({ errno }: NodeJS.ErrnoException): HostError {
  // Its `code` is ENOTFOUND for two of them.
  const name = builtin('util').getSystemErrorName(errno!);
  return new HostError(Errno.ENOENT, MESSAGES[name] ?? 'System error');
}

function parse(text: string): IpAddress {
  if (!text.includes(':')) return Uint8Array.from(text.split('.'), Number);
  const bytesOf = (group: string): number[] =>
    group.includes('.') ? [...parse(group)] : [...Buffer.from(group.padStart(4, '0'), 'hex')];
  const [head, tail = []] = text
    .replace(/%.*/, '')
    .split('::')
    .map((half) => half.split(':').filter(Boolean).flatMap(bytesOf));
  const address = new Uint8Array(16);
  address.set(head);
  address.set(tail, address.length - tail.length);
  return address;
}

function format(address: IpAddress): string {
  if (address.length === 4) return address.join('.');
  return Buffer.from(address).toString('hex').match(/..../g)!.join(':');
}

/** Node calls `getaddrinfo` and `getnameinfo` on its own threads, on every system. */
export function nodeNames({ jobs, ownsProcess }: HostContext): Names {
  // Lookups get half of those threads, so by default two slow ones would hold up all others.
  if (ownsProcess) process.env.UV_THREADPOOL_SIZE ??= '16';
  return {
    addressesOf: (name, family) =>
      jobs.start((settle) => {
        const version = family === AddressFamily.ipv4 ? 4 : family === AddressFamily.ipv6 ? 6 : 0;
        builtin('dns').lookup(name, { all: true, family: version, verbatim: true }, (error, all) =>
          error
            ? settle(failure(error))
            : settle(
                undefined,
                all.map(({ address }) => parse(address)),
              ),
        );
      }),
    nameOf: (address) =>
      jobs.start((settle) =>
        builtin('dns').lookupService(format(address), 0, (error, name) =>
          settle(error && failure(error), name),
        ),
      ),
  };
}
