import type { Address } from '@zerospot/arena';
import { Global, KlassField, KlassFlag } from '@zerospot/arena/constants';
import { parseClassFile } from '@zerospot/classfile';
import { ClassLoaderData } from '../classes/class-loader-data.js';
import { ModuleEntry } from '../classes/modules.js';
import { Klass } from '../oops/klass.js';
import { type JavaThread, ThreadStatus } from '../threads/java-thread.js';
import type { Vm } from '../vm.js';
import { bytesOf, type SavedClass, type SavedState, type Snapshot } from './snapshot.js';

function restoreModules(vm: Vm, { modules, loaders }: SavedState): void {
  const { all } = vm.modules;
  for (const { root, description, reads } of modules) {
    const module = new ModuleEntry(vm, all.length, root, description);
    for (const id of reads) module.reads.add(id);
    all.push(module);
  }
  vm.modules.isJavaBaseDefined = true;
  loaders.forEach(({ root, unnamedModule, packages }, id) => {
    const loader = new ClassLoaderData(vm, id, root, unnamedModule);
    for (const entry of packages) {
      loader.packages.set(entry[0], { module: all[entry[1]], exportedTo: entry[2] });
    }
    vm.loaders.all.push(loader);
  });
}

/** Most classes of a snapshot are never needed by the runtime, so each is read again on demand. */
function restoreClasses(vm: Vm, state: SavedState, definedBytes: Uint8Array): void {
  const { klasses, dictionary } = vm;
  const { i32 } = vm.arena;
  const loader = vm.loaders.boot;
  const saved = new Map<Address, SavedClass>();
  for (const each of state.classes) {
    saved.set(each.address, each);
    if (!(i32[each.address + KlassField.flags] & KlassFlag.hidden)) {
      loader.classes.set(each.name, each.address);
    }
  }
  state.primitives.forEach((address, type) => {
    if (address !== null) klasses.primitives[type] = address;
  });

  const reviveClass = ({ name, address, bytes, roots, nestHost }: SavedClass): Klass => {
    const file = bytes
      ? parseClassFile(definedBytes.subarray(...bytes))
      : dictionary.bootClassFile(name);
    const superclass = file.superName === undefined ? undefined : loader.find(file.superName);
    const interfaces = file.interfaceNames.map((each) => loader.find(each)!);
    const definition = {
      file,
      loader,
      superclass,
      interfaces,
      isHidden: false,
      isPrivileged: true,
    };
    const klass = new Klass(vm, address, klasses.classParts(definition, name));
    if (nestHost !== undefined)
      klass.nestHost = nestHost === address ? klass : klasses.at(nestHost);
    for (const [index, root] of roots ?? []) klass.constants.roots.set(index, root);
    return klass;
  };
  klasses.restore(
    state.klassCount,
    saved.keys(),
    loader.classes.get('java/lang/Class')!,
    (address) => {
      const flags = i32[address + KlassField.flags];
      if (flags & KlassFlag.primitive) {
        return new Klass(vm, address, klasses.primitiveParts(klasses.primitives.indexOf(address)));
      }
      if (!(flags & KlassFlag.array)) return reviveClass(saved.get(address)!);
      const component = klasses.at(i32[address + KlassField.elementKlass]);
      return new Klass(vm, address, klasses.arrayParts(component));
    },
  );
}

/** Fills a new Vm, which has loaded nothing, from a snapshot. */
export function restoreSnapshot(vm: Vm, { state, blocks, end }: Snapshot): void {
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
  restoreClasses(vm, state, bytesOf(blocks.classes.slice()));
  for (const [name, source] of state.bootPackageSources) {
    vm.dictionary.bootPackageSources.set(name, source);
  }
  vm.methodHandles.restore(state.linkers);
  vm.savedThreads = state.threads;
  i32.fill(0, metadata.top, end);
}

/** Makes `thread` the one that took the snapshot, and starts those that were waiting to run. */
export function resumeThreads(thread: JavaThread): void {
  const { arena, heap, threads, savedThreads = [] } = thread.vm;
  savedThreads.forEach((root, index) => {
    const object = arena.i32[root];
    heap.freeRoot(root);
    if (index > 0) {
      threads.JVM_StartThread(object);
    } else {
      thread.prepare(object);
      thread.status = ThreadStatus.runnable;
    }
  });
}
