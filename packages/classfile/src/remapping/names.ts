import type { ClassFile, Member } from '../class-file.js';
import { Access } from '../constants.js';
import { lookUp, lookUpMember, packageOf, type Renaming } from './renaming.js';
import { renameInSignature } from './signatures.js';

/** Works out the new name of anything from a {@link Renaming}, following inheritance. */
export class Names {
  /** @param find gives a class by its old name, if it can be had. */
  constructor(
    private readonly renaming: Renaming,
    readonly find: (name: string) => ClassFile | undefined,
  ) {}

  /** As in a Class constant, so it may be an array's. */
  readonly class = (name: string): string => {
    if (name[0] === '[') return this.descriptor(name);
    const simpleStart = name.lastIndexOf('/') + 1;
    for (let end = name.length; end > simpleStart; end = name.lastIndexOf('$', end - 1)) {
      const renamed = lookUp('class', this.renaming.classes, name.slice(0, end));
      if (renamed !== undefined) return renamed + name.slice(end);
    }
    if (name === 'module-info') return name;
    const moved = lookUp('package', this.renaming.packages, packageOf(name));
    return moved === undefined ? name : (moved && `${moved}/`) + name.slice(simpleStart);
  };

  readonly descriptor = (text: string): string =>
    text.replace(/L([^;]+);/g, (_, name: string) => `L${this.class(name)};`);

  readonly signature = (text: string): string => renameInSignature(text, this.class);

  /** A package goes where its `package-info` would. */
  readonly package = (name: string): string => packageOf(this.class(`${name}/package-info`));

  readonly module = (name: string): string => lookUp('module', this.renaming.modules, name) ?? name;

  /** The field or method that a reference means, or that `owner` declares. */
  member(owner: string, name: string, descriptor: string): string {
    const { fields, methods } = this.renaming;
    if ((fields ?? methods) === undefined || name[0] === '<' || owner[0] === '[') return name;
    const isMethod = descriptor[0] === '(';
    const type = isMethod ? descriptor.replace('()', '') : descriptor;
    const components = this.find(owner)?.attribute('Record');
    if (!components?.some((each) => each.name === name && each.descriptor === type)) {
      return (
        (isMethod ? this.method(owner, name, descriptor) : this.field(owner, name, descriptor)) ??
        name
      );
    }

    // Reflection finds a component's accessor by its name, so the field and the accessor go together.
    const accessor = `()${type}`;
    const asMethod = this.method(owner, name, accessor);
    const asField = this.field(owner, name, type);
    if (!isMethod) return asField ?? asMethod ?? name;
    const overrides = this.supertypes(owner)
      .slice(1)
      .some((each) => this.find(each)?.method(name, accessor));
    return asMethod ?? (overrides ? undefined : asField) ?? name;
  }

  /** A class that cannot be found is taken to declare what the renaming says that it does. */
  private field(owner: string, name: string, descriptor: string): string | undefined {
    for (const holder of this.supertypes(owner, true)) {
      const file = this.find(holder);
      if (file !== undefined && file.field(name, descriptor) === undefined) continue;
      const renamed = lookUpMember(this.renaming.fields, holder, name, descriptor);
      if (renamed !== undefined || file !== undefined) return renamed;
    }
    return undefined;
  }

  /** Resolves the method (JVMS §5.4.3.3), and then tries those that it overrides (§5.4.5). */
  private method(owner: string, name: string, descriptor: string): string | undefined {
    let overrider: string | undefined;
    for (const holder of this.supertypes(owner)) {
      const file = this.find(holder);
      const method = file?.method(name, descriptor);
      if (file !== undefined) {
        if (method === undefined) continue;
        const isInherited =
          holder === owner || !(file.accessFlags & Access.interface) || isVirtual(method);
        if (overrider === undefined ? !isInherited : !canOverride(overrider, holder, method))
          continue;
      }
      const renamed = lookUpMember(this.renaming.methods, holder, name, descriptor);
      if (renamed !== undefined || (method !== undefined && !isVirtual(method))) return renamed;
      if (method !== undefined) overrider = holder;
    }
    return undefined;
  }

  /** A class and all above it. A field is sought in interfaces before superclasses, a method after. */
  private supertypes(start: string, interfacesFirst = false): string[] {
    const seen = new Set<string>();
    const pending = [start];
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (seen.has(name)) continue;
      seen.add(name);
      const file = this.find(name);
      if (file === undefined) continue;
      const superclass = file.superName === undefined ? [] : [file.superName];
      pending.push(...(interfacesFirst ? superclass : []), ...file.interfaceNames.reverse());
      if (!interfacesFirst) pending.push(...superclass);
    }
    return [...seen];
  }
}

function isVirtual({ accessFlags }: Member): boolean {
  return (accessFlags & (Access.private | Access.static)) === 0;
}

function canOverride(overrider: string, holder: string, method: Member): boolean {
  const isOpen = (method.accessFlags & (Access.public | Access.protected)) !== 0;
  return isVirtual(method) && (isOpen || packageOf(overrider) === packageOf(holder));
}
