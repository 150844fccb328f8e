import type { Host } from './host.js';

/** Any method of a Host or of one of its capabilities. */
export type HostMethod = (...values: unknown[]) => unknown;

const NO_MACHINE = '--compare and --deterministic cannot record or repeat what it does';

/**
 * A Host like `host`, whose every method is what `wrap` makes of the original. A capability's
 * method has a name such as `files.read`. It has no Machine, since C would go around it.
 */
export function interpose(
  host: Host,
  wrap: (name: string, method: HostMethod) => HostMethod,
): Host {
  const view = (target: object, prefix: string): object =>
    new Proxy(Object.create(null) as Record<string, unknown>, {
      get(members, name: string) {
        if (name === 'machine') return host.machine && NO_MACHINE;
        if (name in members) return members[name];
        const member = (target as Record<string, unknown>)[name];
        return (members[name] =
          typeof member === 'function'
            ? wrap(prefix + name, (member as HostMethod).bind(target))
            : member && view(member, `${name}.`));
      },
    });
  return view(host, '') as Host;
}
