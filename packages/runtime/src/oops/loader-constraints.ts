import type { Address } from '@zerospot/arena';
import type { ClassLoaderData } from './class-loader-data.js';
import type { Klass } from './klass.js';

/** Loaders, by id, that must agree on one name; and the Klass, once any of them has loaded it. */
interface Constraint {
  readonly loaders: number[];
  klass: Address;
}

/** Whether a descriptor names a class on which two loaders could differ. */
export function mayConstrain(descriptor: string): boolean {
  return /^(?:[^L]|Ljava\/[^;]*;)*L(?!java\/)/.test(descriptor);
}

/** JVMS §5.3.4: two loaders that share a member must mean the same by the names in its type. */
export class LoaderConstraints {
  readonly byName = new Map<string, Constraint[]>();

  /** Constrains every class in a descriptor. Returns the name of a type on which they already differ. */
  impose(descriptor: string, first: ClassLoaderData, second: ClassLoaderData): string | undefined {
    if (first === second) return undefined;
    for (let at = descriptor.indexOf('L'); at >= 0;) {
      const end = descriptor.indexOf(';', at);
      const name = descriptor.slice(at + 1, end);
      // Only the JDK can define these, and it defines each once.
      if (!name.startsWith('java/') && !this.add(name, first, second)) {
        const brackets = /\[*$/.exec(descriptor.slice(0, at))![0];
        return brackets ? `${brackets}L${name};` : name;
      }
      at = descriptor.indexOf('L', end);
    }
    return undefined;
  }

  /** Notes that a loader is about to record a class. Returns the class that the name must mean. */
  admit(name: string, loader: ClassLoaderData, klass: Address): Address {
    const constraint = this.find(name, loader);
    return constraint ? (constraint.klass ||= klass) : klass;
  }

  /** Forgets loaders and classes that are being unloaded. */
  remove(loaders: readonly ClassLoaderData[], klasses: readonly Klass[]): void {
    const ids = new Set(loaders.map(({ id }) => id));
    const addresses = new Set(klasses.map(({ address }) => address));
    for (const [name, constraints] of this.byName) {
      const left = constraints
        .map((each) => ({
          loaders: each.loaders.filter((id) => !ids.has(id)),
          klass: addresses.has(each.klass) ? 0 : each.klass,
        }))
        .filter((each) => each.loaders.length > 1);
      if (left.length > 0) this.byName.set(name, left);
      else this.byName.delete(name);
    }
  }

  private find(name: string, { id }: ClassLoaderData): Constraint | undefined {
    return this.byName.get(name)?.find(({ loaders }) => loaders.includes(id));
  }

  private add(name: string, ...loaders: [ClassLoaderData, ClassLoaderData]): boolean {
    const [one, other] = loaders.map(
      (loader) =>
        this.find(name, loader) ?? { loaders: [loader.id], klass: loader.classes.get(name) ?? 0 },
    );
    if (one === other) return true;
    if (one.klass !== 0 && other.klass !== 0 && one.klass !== other.klass) return false;
    const rest = (this.byName.get(name) ?? []).filter((each) => each !== one && each !== other);
    const merged = { loaders: [...one.loaders, ...other.loaders], klass: one.klass || other.klass };
    this.byName.set(name, [...rest, merged]);
    return true;
  }
}
