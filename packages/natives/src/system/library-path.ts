import type { Vm } from '@zerospot/runtime';
import { Environment } from './environment.js';

/** The folders of Debian's and Ubuntu's JDKs, which are built to search their systems' own layout. */
const DEBIAN_JDK = /\/java-\d+-openjdk-(amd64|arm64)$/;
const TRIPLETS: Readonly<Record<string, string>> = {
  amd64: 'x86_64-linux-gnu',
  arm64: 'aarch64-linux-gnu',
};

/** The default of `java.library.path`. */
export function libraryPath(vm: Vm): string {
  const environment = vm.attachment(Environment);
  const own = environment.variables.get('LD_LIBRARY_PATH');
  const triplet = TRIPLETS[DEBIAN_JDK.exec(vm.options.javaHome ?? '')?.[1] ?? ''];
  const system = triplet
    ? `/usr/lib/${triplet}/jni:/lib/${triplet}:/usr/lib/${triplet}:/usr/lib/jni`
    : '/usr/lib64:/lib64';
  const first = own === undefined ? '' : `${environment.decode(own)}:`;
  return `${first}/usr/java/packages/lib:${system}:/lib:/usr/lib`;
}
