import type { Ref } from '@zerospot/arena';
import { natives } from '@zerospot/runtime';

export const bootLoaderNatives = natives('jdk/internal/loader/BootLoader', {
  'setBootLoaderUnnamedModule0(Ljava/lang/Module;)V': ({ vm }, module: Ref) =>
    vm.arena.storeReference(vm.loaders.boot.unnamedModule.root, module),
  'getSystemPackageNames()[Ljava/lang/String;': ({ vm }) =>
    vm.strings.createArray([...vm.dictionary.bootPackageSources.keys()]),
  'getSystemPackageLocation(Ljava/lang/String;)Ljava/lang/String;': ({ vm }, name: Ref) =>
    vm.strings.createOrNull(vm.dictionary.bootPackageSources.get(vm.strings.read(name))),
});
