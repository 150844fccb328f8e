import type { Ref } from '@zerospot/arena';
import {
  type ClassLoaderData,
  JavaCalls,
  javaField,
  type JavaThread,
  type Klass,
  type Routine,
  type Universe,
} from '@zerospot/runtime';

const DESCRIPTOR = '(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V';

const managerField = javaField('java/lang/System', 'security');

export function hasSecurityManager(vm: Universe): boolean {
  return managerField.getStatic(vm) !== 0;
}

class PackageChecks {
  /** The threads that are asking. The manager's own code must resolve its classes unasked. */
  readonly asking = new Set<JavaThread>();
  private readonly allowed = new WeakMap<ClassLoaderData, Map<number, WeakSet<Klass>>>();

  /** The classes that a loader has given to code of a domain. HotSpot asks about none of them again. */
  allowedTo(loader: ClassLoaderData, domainHash: number): WeakSet<Klass> {
    let byDomain = this.allowed.get(loader);
    if (!byDomain) this.allowed.set(loader, (byDomain = new Map()));
    let klasses = byDomain.get(domainHash);
    if (!klasses) byDomain.set(domainHash, (klasses = new WeakSet()));
    return klasses;
  }
}

function* ask(thread: JavaThread, values: Ref[], onAllowed: () => void): Routine {
  const { asking } = thread.vm.attachment(PackageChecks);
  asking.add(thread);
  try {
    yield* JavaCalls.callSpecial(
      thread,
      'java/lang/ClassLoader',
      'checkPackageAccess',
      DESCRIPTOR,
      values,
    );
    onAllowed();
  } finally {
    asking.delete(thread);
  }
}

/** Asks the security manager through `ClassLoader.checkPackageAccess`, if there is one to ask. */
export function checkPackageAccess(
  thread: JavaThread,
  loader: ClassLoaderData,
  { bottom }: Klass,
  domain: Ref,
): Routine | undefined {
  if (domain === 0 || loader.isBoot || bottom.isPrimitive || domain === bottom.protectionDomain)
    return undefined;
  const { vm } = thread;
  const checks = vm.attachment(PackageChecks);
  const allowed = checks.allowedTo(loader, vm.objects.identityHash(domain));
  if (!hasSecurityManager(vm)) allowed.add(bottom);
  if (allowed.has(bottom) || checks.asking.has(thread)) return undefined;
  return ask(thread, [loader.object, bottom.mirror, domain], () => allowed.add(bottom));
}
