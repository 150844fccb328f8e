import type { InterpreterFactory } from '@zerospot/interpreter';
import { jdkLibraries } from '@zerospot/natives';
import { type Host, readSnapshot, Vm, type VmFlags } from '@zerospot/runtime';
import { JAVA_HOME, type Library } from './library.js';

export const CLASS_PATH = '/classes';

/** A snapshot holds addresses, so all VMs have one layout. It is small enough for a tablet. */
const FLAGS: Partial<VmFlags> = { heapBytes: 256 << 20, useOSThreads: false };
const SIZES = { metadata: 64 << 20, immortal: 16 << 20, malloc: 128 << 20 };

/** A VM on the lab's JDK. It starts from the Library's snapshot, once the build has made that. */
export function newLabVm(
  library: Library,
  host: Host,
  interpreter: InterpreterFactory,
  flags: Partial<VmFlags> = {},
): Vm {
  const { manifest, image, archive } = library;
  const arena = Vm.newArena(FLAGS, SIZES);
  const saved = archive.get('snapshot');
  const snapshot =
    saved && readSnapshot(arena, (place) => (place.set(saved), place.subarray(0, saved.length)));
  const properties = new Map([
    ['java.vm.version', manifest.version],
    ['jdk.module.limitmods', manifest.modules.join()],
    ['java.class.path', CLASS_PATH],
  ]);
  const jdk = { library: jdkLibraries.get(manifest.release), javaHome: JAVA_HOME, image };
  return new Vm(
    { ...jdk, host, interpreter, arena, properties, flags: { ...FLAGS, ...flags } },
    snapshot,
  );
}
