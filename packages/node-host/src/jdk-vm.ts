import { join } from 'node:path';
import { ClassPath, JImage } from '@zerospot/classpath';
import { jdkNatives, startMainThread } from '@zerospot/natives';
import {
  type JavaThread,
  type Routine,
  type Snapshot,
  Vm,
  type VmOptions,
} from '@zerospot/runtime';
import { type Jdk, JDK_RELEASE } from './jdk.js';
import { obtainSnapshot } from './snapshots.js';

/** What a VM on an installed JDK is made from. */
export interface JdkVmOptions extends Omit<
  VmOptions,
  'natives' | 'javaHome' | 'image' | 'bootClassPath' | 'modulePatches' | 'onDispose'
> {
  readonly jdk: Jdk;
  readonly bootClassPath?: readonly string[];
  readonly modulePatches?: ReadonlyMap<string, readonly string[]>;
  /** False to boot from the start, neither reading nor writing a snapshot. */
  readonly useSnapshot?: boolean;
  /** True if the interpreter is in doubt, and so must not be the one to make a snapshot. */
  readonly onlyCachedSnapshot?: boolean;
}

function openVm(options: JdkVmOptions, snapshot?: Snapshot): Vm {
  const { jdk, bootClassPath = [], modulePatches = [] } = options;
  const open = (path: readonly string[]): ClassPath =>
    new ClassPath(path, { release: JDK_RELEASE });
  const image = JImage.open(join(jdk.home, 'lib', 'modules'));
  const appended = open(bootClassPath);
  const patches = new Map(Array.from(modulePatches, ([name, path]) => [name, open(path)]));
  return new Vm(
    {
      ...options,
      natives: jdkNatives,
      javaHome: jdk.home,
      image,
      bootClassPath: appended,
      modulePatches: patches,
      properties: new Map([['java.vm.version', jdk.version], ...options.properties]),
      onDispose: () => [image, appended, ...patches.values()].forEach((each) => each.close()),
    },
    snapshot,
  );
}

/** Makes a VM whose main thread will boot and then do `main`, once its scheduler runs. */
export function newJdkVm(options: JdkVmOptions, main: (thread: JavaThread) => Routine): Vm {
  const vm = openVm(options, obtainSnapshot(options, openVm));
  startMainThread(vm, main);
  return vm;
}
