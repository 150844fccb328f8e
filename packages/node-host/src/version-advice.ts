import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ClassPath } from '@zerospot/classpath';
import type { Vm } from '@zerospot/runtime';
import {
  type Environment,
  howToInstall,
  installedJdks,
  JDK_RELEASES,
  type JdkSearch,
  listed,
} from './jdk.js';

/** JVMS §4.1. */
const releaseOfVersion = (major: number): number => major - 44;
const PREVIEW_MINOR_VERSION = 0xffff;

/** A class file, by its name and its first 8 bytes. */
type Header = NonNullable<Vm['unsupportedClass']>;

/** The library reads module descriptors itself, so the VM never sees one that is too new. */
function* descriptorsOnModulePath({ properties }: Vm): Generator<Header> {
  for (const element of properties.get('jdk.module.path')?.split(delimiter) ?? []) {
    try {
      const isJar = element.endsWith('.jar');
      const inside = isJar ? [] : readdirSync(element).map((name) => join(element, name));
      for (const name of [element, ...inside]) {
        const path = new ClassPath([name], { ignoresBrokenJars: true });
        const bytes = path.findClass('module-info');
        path.close();
        if (bytes && bytes.length >= 8) yield { name, header: bytes };
      }
    } catch {
      // What cannot be read has no version to advise on.
    }
  }
}

/** If a VM has refused a class file that another release would take: which JDKs would, as a message. */
export function adviceOnVersions(
  vm: Vm,
  environment: Environment = process.env,
  search?: JdkSearch,
): string | undefined {
  const used = releaseOfVersion(vm.library.newestClassVersion);
  const refused = vm.unsupportedClass ? [vm.unsupportedClass] : descriptorsOnModulePath(vm);
  for (const { name, header } of refused) {
    const needed = releaseOfVersion((header[6] << 8) | header[7]);
    const isPreview = ((header[4] << 8) | header[5]) === PREVIEW_MINOR_VERSION;
    if (isPreview ? needed === used : needed <= used) continue;
    const releases = JDK_RELEASES.filter((each) => (isPreview ? each === needed : each >= needed));
    const jdks = installedJdks(environment, search).filter(({ version }) =>
      releases.includes(parseInt(version)),
    );
    const need = isPreview
      ? `uses preview features of JDK ${needed}`
      : `needs JDK ${needed} or later`;
    const facts = `${name} ${need}, and this run used JDK ${used} (${vm.options.javaHome}).`;
    if (jdks.length > 0) return `${facts} Set JAVA_HOME to:\n${listed(jdks)}`;
    if (releases.length > 0) {
      return `${facts} No such JDK was found. Install one, as with:\n${howToInstall(releases)}`;
    }
    return `${facts} zerospot runs only on JDK ${JDK_RELEASES.join(', ')}: compile it for one of those.`;
  }
  return undefined;
}
