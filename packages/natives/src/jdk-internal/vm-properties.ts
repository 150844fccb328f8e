import { natives, type Vm } from '@zerospot/runtime';
import { jdkOf, pathSeparatorOf } from '../library/release.js';
import { libraryPath } from '../system/library-path.js';

/** The system properties that come from the VM and its options, not from the platform. */
function vmProperties(vm: Vm): Map<string, string> {
  const { options, properties } = vm;
  const { javaHome = '' } = options;
  // A `-D` adds to this one.
  const bootLibraries = [`${javaHome}/lib`, properties.get('sun.boot.library.path')];
  return new Map([
    ['java.home', javaHome],
    ['java.library.path', libraryPath(vm)],
    ['java.class.path', ''],
    ['java.vm.name', 'zerospot 64-Bit VM'],
    ['java.vm.vendor', 'The zerospot authors'],
    // The same on both interpreters, so that a program cannot tell them apart.
    ['java.vm.info', vm.compiler ? 'mixed mode' : 'interpreted mode'],
    ['java.vm.specification.name', 'Java Virtual Machine Specification'],
    ['java.vm.specification.vendor', 'Oracle Corporation'],
    ['java.vm.specification.version', String(jdkOf(vm).release)],
    ['jdk.debug', 'release'],
    ...properties,
    ['sun.boot.library.path', bootLibraries.filter(Boolean).join(pathSeparatorOf(vm))],
  ]);
}

export const vmPropertiesNatives = natives('jdk/internal/util/SystemProps$Raw', {
  'vmProperties()[Ljava/lang/String;': ({ vm }) =>
    vm.strings.createArray([...vmProperties(vm)].flat()),
});
