import type { Address, Arena } from '@zerospot/arena';
import { KlassField, KlassFlag } from '@zerospot/arena/constants';
import { type ClassFile, parseClassFile } from '@zerospot/classfile';
import { parseClass } from '../oops/class-definition.js';
import { Klass } from '../oops/klass.js';
import type { ClassOutline } from '../oops/outline.js';
import type { Universe } from '../oops/universe.js';
import { decodeOutline } from './outlines.js';

/**
 * What a snapshot or an archive keeps of a class, in the metadata region: enough to load, link and
 * initialise it without its file. A *list* is the address of a count and that many units or bytes, or 0.
 */
export enum SavedClass {
  klass,
  loader,
  accessFlags,
  superclass,
  /** A list of Klass records. */
  interfaces,
  methodCount,
  initializerIndex,
  declaresDefaults,
  hasConstantValues,
  /** Of a hidden class. */
  nestHost,
  /** A list of Klass records, or 0 if it has not been verified. */
  verifiedWith,
  /** A list of the entries of `ConstantPoolCache.roots`. */
  roots,
  /** Lists of bytes. A snapshot keeps each class's outline, and the files that the image lacks. */
  outline,
  file,
  size,
}

export function saveList({ i32, metadata }: Arena, values: ArrayLike<number>): Address {
  const list = metadata.allocate(1 + values.length);
  i32[list] = values.length;
  i32.set(values, list + 1);
  return list;
}

export function saveBytes({ i32, u8, metadata }: Arena, bytes: Uint8Array): Address {
  const list = metadata.allocate(1 + Math.ceil(bytes.length / 4));
  i32[list] = bytes.length;
  u8.set(bytes, 4 * (list + 1));
  return list;
}

function listAt(i32: Int32Array, list: Address): number[] {
  const values = new Array<number>(i32[list]);
  for (let index = 0; index < values.length; index++) values[index] = i32[list + 1 + index];
  return values;
}

function bytesAt({ i32, u8 }: Arena, list: Address): Uint8Array {
  return u8.slice(4 * (list + 1), 4 * (list + 1) + i32[list]);
}

/** Makes the SavedClass record of a class or interface. */
export function saveClass(klass: Klass): Address {
  const { arena } = klass.universe;
  const { i32 } = arena;
  const { interfaces, verifiedWith, constants } = klass;
  const saved = arena.metadata.allocate(SavedClass.size);
  i32[saved + SavedClass.klass] = klass.address;
  i32[saved + SavedClass.loader] = klass.loader.id;
  i32[saved + SavedClass.accessFlags] = klass.accessFlags;
  i32[saved + SavedClass.superclass] = klass.superclass?.address ?? 0;
  i32[saved + SavedClass.interfaces] = saveList(
    arena,
    interfaces.map(({ address }) => address),
  );
  i32[saved + SavedClass.methodCount] = klass.methodCount;
  i32[saved + SavedClass.initializerIndex] = klass.initializer?.index ?? -1;
  i32[saved + SavedClass.declaresDefaults] = +klass.declaresDefaults;
  i32[saved + SavedClass.hasConstantValues] = +klass.hasConstantValues;
  if (klass.isHidden) i32[saved + SavedClass.nestHost] = klass.nestHost?.address ?? 0;
  if (verifiedWith) i32[saved + SavedClass.verifiedWith] = saveList(arena, verifiedWith);
  if (constants.roots.size > 0) {
    i32[saved + SavedClass.roots] = saveList(arena, [...constants.roots].flat());
  }
  return saved;
}

/** The classes of a snapshot, and then of an archive. Most are never needed, so each is revived on demand. */
export class SavedClasses {
  /** By Klass id. */
  records: Address[] = [];
  names: string[] = [];
  /** Those from this id up are an archive's. */
  readonly firstArchived: number;
  private readonly decoder = new TextDecoder();

  constructor(
    private readonly vm: Universe,
    records: Int32Array,
    names: readonly string[],
  ) {
    this.add(records, names);
    this.firstArchived = records.length;
  }

  add(records: Int32Array, names: readonly string[]): void {
    this.records = this.records.concat(Array.from(records));
    this.names = this.names.concat(names);
    this.vm.klasses.reserveIds(records.length);
  }

  revive(address: Address): Klass {
    const { vm } = this;
    const { klasses } = vm;
    const { i32 } = vm.arena;
    const flags = i32[address + KlassField.flags];
    if (flags & KlassFlag.primitive) {
      return new Klass(vm, address, klasses.primitiveParts(klasses.primitives.indexOf(address)));
    }
    if (flags & KlassFlag.array) {
      const component = klasses.at(i32[address + KlassField.elementKlass]);
      return new Klass(vm, address, klasses.arrayParts(component));
    }
    const id = i32[address + KlassField.id];
    const saved = this.records[id];
    const loader = vm.loaders.all[i32[saved + SavedClass.loader]];
    const superclass = i32[saved + SavedClass.superclass];
    const outline = i32[saved + SavedClass.outline];
    const klass = new Klass(vm, address, {
      name: this.names[id],
      loader,
      accessFlags: i32[saved + SavedClass.accessFlags],
      superclass: superclass === 0 ? undefined : klasses.at(superclass),
      interfaces: listAt(i32, i32[saved + SavedClass.interfaces]).map((each) => klasses.at(each)),
      file: (self) => this.fileOf(self, i32[saved + SavedClass.file]),
      methodCount: i32[saved + SavedClass.methodCount],
      outline: outline === 0 ? undefined : () => this.outlineAt(outline),
      initializerIndex: i32[saved + SavedClass.initializerIndex],
      declaresDefaults: i32[saved + SavedClass.declaresDefaults] !== 0,
      isPrivileged: loader.isBoot || loader.isPlatform,
    });
    klass.isDormant = id >= this.firstArchived;
    klass.hasConstantValues = i32[saved + SavedClass.hasConstantValues] !== 0;
    const nestHost = i32[saved + SavedClass.nestHost];
    if (nestHost !== 0) klass.nestHost = nestHost === address ? klass : klasses.at(nestHost);
    const verifiedWith = i32[saved + SavedClass.verifiedWith];
    if (verifiedWith !== 0) klass.verifiedWith = listAt(i32, verifiedWith);
    const roots = i32[saved + SavedClass.roots];
    for (let at = roots + 1; at < roots + i32[roots]; at += 2) {
      klass.constants.roots.set(i32[at], i32[at + 1]);
    }
    return klass;
  }

  private outlineAt(list: Address): ClassOutline {
    return decodeOutline(JSON.parse(this.decoder.decode(bytesAt(this.vm.arena, list))));
  }

  private fileOf({ name, loader, origin, checks }: Klass, list: Address): ClassFile {
    const { vm } = this;
    if (list !== 0) return parseClassFile(bytesAt(vm.arena, list));
    if (!origin?.bytes) return vm.dictionary.bootClassFile(name);
    return parseClass(vm, { loader, name, bytes: origin.bytes, source: origin.source }, checks);
  }
}
