import { Global } from '@zerospot/arena/constants';
import { writeClassFile } from '@zerospot/classfile';
import type { ClassLoaderData } from '../classes/class-loader-data.js';
import { collect } from '../memory/collection.js';
import type { Klass } from '../oops/klass.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Vm } from '../vm.js';
import { prelink } from './prelink.js';
import { encodeSnapshot, type SavedClass, type SavedLoader, unitsOf } from './snapshot.js';

const PROPERTY_NAME = /^[a-z]\w*(\.[\w$]+)+$/;

function saveClasses(vm: Vm): { classes: SavedClass[]; bytes: Uint8Array } {
  const files: Uint8Array[] = [];
  let end = 0;
  const save = (klass: Klass): SavedClass => {
    const { name, address, nestHost, constants, loader, file } = klass;
    if (!loader.isBoot) throw new Error(`a snapshot cannot hold ${name}: it is no boot class`);
    let bytes: SavedClass['bytes'];
    if (!vm.options.image.find('java.base', `${name}.class`)) {
      files.push(writeClassFile(file!));
      bytes = [end, (end += files.at(-1)!.length)];
    }
    const roots = constants.roots.size > 0 ? [...constants.roots] : undefined;
    return {
      name,
      address,
      bytes,
      roots,
      nestHost: klass.isHidden ? nestHost?.address : undefined,
    };
  };
  const classes = vm.klasses.byId.flatMap((klass) => (klass?.file ? save(klass) : []));
  const bytes = new Uint8Array(end);
  files.reduce((at, file) => (bytes.set(file, at), at + file.length), 0);
  return { classes, bytes };
}

function saveLoader({ root, unnamedModule, packages }: ClassLoaderData): SavedLoader {
  return {
    root,
    unnamedModule: unnamedModule.id,
    packages: Array.from(packages, ([name, { module, exportedTo }]) => [
      name,
      module.id,
      exportedTo,
    ]),
  };
}

/**
 * Takes a snapshot, after which the VM is good for nothing. `thread` must have no Java frame and
 * no lock, and no other thread may have begun to run.
 *
 * @param preloaded Further classes of java.base to load and link, though not to initialise.
 */
export function takeSnapshot(thread: JavaThread, preloaded: readonly string[]): Uint8Array {
  const { vm } = thread;
  const { arena, heap, strings } = vm;
  const { i32, immortal } = arena;
  const seen = [...strings.literals.keys(), ...strings.weak.keys()];
  const consultedProperties = seen.filter((text) => PROPERTY_NAME.test(text));
  prelink(thread, preloaded);

  const others = [...vm.threads.list.values()].filter((each) => each !== thread);
  const threads = [thread, ...others].map(({ object }) => heap.newRoot(object));
  for (const other of others) other.markTerminated();
  const stringTable = strings.archive();
  // What the first collection finds dead is dropped, or every run would begin by cleaning up.
  collect(vm, { cause: 'Snapshot', full: true });
  heap.pendingReferences = 0;
  collect(vm, { cause: 'Snapshot', full: true });

  const { blockOffsets, immortalReferences, ...heapState } = heap.save();
  const { classes, bytes } = saveClasses(vm);
  return encodeSnapshot(arena, {
    state: {
      heap: heapState,
      methodHandleForm: i32[Global.methodHandleForm],
      lambdaFormEntry: i32[Global.lambdaFormEntry],
      hashState: vm.objects.hashState,
      klassCount: vm.klasses.byId.length,
      primitives: vm.klasses.primitives,
      classes,
      loaders: vm.loaders.all.map(saveLoader),
      modules: vm.modules.all.map(({ root, description, reads }) => ({
        root,
        description,
        reads: [...reads],
      })),
      bootPackageSources: [...vm.dictionary.bootPackageSources],
      linkers: vm.methodHandles.all.map(({ name, descriptor, address }) => [
        name,
        descriptor,
        address,
      ]),
      threads,
      consultedProperties,
    },
    blocks: {
      immortal: i32.subarray(immortal.start, immortal.top),
      objects: i32.subarray(heapState.objects.start, heapState.objects.end),
      blockOffsets,
      immortalReferences,
      selectors: Int32Array.from(vm.selectors.meanings),
      strings: stringTable,
      classes: unitsOf(bytes),
    },
  });
}
