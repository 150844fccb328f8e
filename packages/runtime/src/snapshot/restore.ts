import type { Address } from '@zerospot/arena';
import { Global, KlassField, KlassFlag } from '@zerospot/arena/constants';
import { parseClassFile } from '@zerospot/classfile';
import { ClassLoaderData } from '../oops/class-loader-data.js';
import { Klass } from '../oops/klass.js';
import { ModuleEntry } from '../oops/modules.js';
import type { ClassOutline } from '../oops/outline.js';
import type { Universe } from '../oops/universe.js';
import { decodeOutline, type SavedOutline } from './outlines.js';
import type { SavedClass, SavedState, Snapshot } from './snapshot.js';

/** Of the `classes` block. */
const ROW_UNITS = 3;

function restoreModules(vm: Universe, { modules, loaders }: SavedState): void {
  const { all } = vm.modules;
  for (const { root, description, reads } of modules) {
    const module = new ModuleEntry(vm, all.length, root, description);
    for (const id of reads) module.reads.add(id);
    all.push(module);
  }
  vm.modules.isJavaBaseDefined = true;
  loaders.forEach(({ root, unnamedModule, moduleNames, packages }, id) => {
    const loader = new ClassLoaderData(vm, id, root, unnamedModule);
    for (const name of moduleNames) loader.moduleNames.add(name);
    for (const entry of packages) {
      loader.packages.set(entry[0], { module: all[entry[1]], exportedTo: entry[2] });
    }
    vm.loaders.all.push(loader);
  });
}

/** Most classes of a snapshot are never needed by the runtime, so each is revived on demand. */
function restoreClasses(vm: Universe, state: SavedState, rows: Int32Array): void {
  const { klasses, dictionary } = vm;
  const { i32, u8 } = vm.arena;
  const loader = vm.loaders.boot;
  state.classes.forEach((entry) => loader.classes.set(entry[0], entry[1]));
  state.primitives.forEach((address, type) => {
    if (address !== null) klasses.primitives[type] = address;
  });

  const decoder = new TextDecoder();
  const read = (address: Address): [SavedClass, ClassOutline] => {
    const row = ROW_UNITS * i32[address + KlassField.id];
    const json = decoder.decode(u8.slice(rows[row + 1], rows[row + 2]));
    const [saved, outline] = JSON.parse(json) as [SavedClass, SavedOutline];
    return [saved, decodeOutline(outline)];
  };
  const reviveClass = (address: Address): Klass => {
    const [{ name, bytes, roots, nestHost }, outline] = read(address);
    const parts = klasses.classParts(outline, {
      name,
      file: () => (bytes ? parseClassFile(u8.slice(...bytes)) : dictionary.bootClassFile(name)),
      loader,
      superclass: outline.superName === undefined ? undefined : loader.find(outline.superName),
      interfaces: outline.interfaceNames.map((each) => loader.find(each)!),
      isPrivileged: true,
    });
    const klass = new Klass(vm, address, parts);
    klass.hasConstantValues = true;
    if (nestHost !== undefined)
      klass.nestHost = nestHost === address ? klass : klasses.at(nestHost);
    for (const [index, root] of roots ?? []) klass.constants.roots.set(index, root);
    return klass;
  };
  const records = rows.filter((_, index) => index % ROW_UNITS === 0);
  const mirrorKlass = loader.classes.get('java/lang/Class')!;
  klasses.restore(records, mirrorKlass, read(mirrorKlass)[1], (address) => {
    const flags = i32[address + KlassField.flags];
    if (flags & KlassFlag.primitive) {
      return new Klass(vm, address, klasses.primitiveParts(klasses.primitives.indexOf(address)));
    }
    if (!(flags & KlassFlag.array)) return reviveClass(address);
    const component = klasses.at(i32[address + KlassField.elementKlass]);
    return new Klass(vm, address, klasses.arrayParts(component));
  });
}

/** Fills a new Universe, which has loaded nothing, from a snapshot. */
export function restoreSnapshot(vm: Universe, { state, blocks, end }: Snapshot): void {
  const { i32, metadata, immortal } = vm.arena;
  const { blockOffsets, immortalReferences } = blocks;
  vm.heap.restore({ ...state.heap, blockOffsets, immortalReferences });
  i32.set(blocks.objects, state.heap.objects.start);
  i32.set(blocks.immortal, immortal.start);
  immortal.top = immortal.start + blocks.immortal.length;
  i32[Global.methodHandleForm] = state.methodHandleForm;
  i32[Global.lambdaFormEntry] = state.lambdaFormEntry;

  vm.objects.hashState = Math.imul(vm.objects.hashState | 1, state.hashState);
  vm.strings.archived = blocks.strings.slice();
  vm.selectors.meanings = Array.from(blocks.selectors);
  restoreModules(vm, state);
  restoreClasses(vm, state, blocks.classes.slice());
  for (const [name, source] of state.bootPackageSources) {
    vm.dictionary.bootPackageSources.set(name, source);
  }
  vm.methodHandles.restore(state.linkers);
  i32.fill(0, metadata.top, end);
}
