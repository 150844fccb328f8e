import type { Address } from '@zerospot/arena';
import { Global, KlassField, KlassFlag } from '@zerospot/arena/constants';
import { ClassLoaderData } from '../oops/class-loader-data.js';
import { ModuleEntry } from '../oops/modules.js';
import type { Universe } from '../oops/universe.js';
import { SavedClass, SavedClasses } from './saved-classes.js';
import type { SavedState, Snapshot } from './snapshot.js';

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

function restoreClasses(vm: Universe, { state, blocks }: Snapshot): SavedClasses {
  const { i32 } = vm.arena;
  const saved = new SavedClasses(vm, blocks.classes, state.names);
  const { records, names } = saved;
  const { classes } = vm.loaders.boot;
  const klasses: Address[] = [];
  for (let id = 0; id < records.length; id++) {
    if (records[id] === 0) continue;
    const klass = i32[records[id] + SavedClass.klass];
    klasses.push(klass);
    if (!(i32[klass + KlassField.flags] & KlassFlag.hidden)) classes.set(names[id], klass);
  }
  state.primitives.forEach((address, type) => {
    if (address !== null) vm.klasses.primitives[type] = address;
  });
  vm.klasses.restore(klasses, classes.get('java/lang/Class')!, (address) => saved.revive(address));
  return saved;
}

/** Fills a new Universe, which has loaded nothing, from a snapshot. */
export function restoreSnapshot(vm: Universe, snapshot: Snapshot): SavedClasses {
  const { state, blocks, end } = snapshot;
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
  vm.selectors.restore(blocks.selectors.slice());
  restoreModules(vm, state);
  const saved = restoreClasses(vm, snapshot);
  for (const [name, source] of state.bootPackageSources) {
    vm.dictionary.bootPackageSources.set(name, source);
  }
  vm.methodHandles.restore(state.linkers);
  i32.fill(0, metadata.top, end);
  return saved;
}
