import type { Ref } from '@zerospot/arena';
import {
  forEachFrame,
  initializeClass,
  javaField,
  type JavaThread,
  natives,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';
import { FrameField, Word } from '@zerospot/zero-stack/constants';

const CONTROLLER = 'java/security/AccessController';
const CONTEXT = 'java/security/AccessControlContext';

const contextField = javaField(CONTEXT, 'context');
const privilegedContextField = javaField(CONTEXT, 'privilegedContext');
const isPrivilegedField = javaField(CONTEXT, 'isPrivileged');
const isAuthorizedField = javaField(CONTEXT, 'isAuthorized');
const inheritedField = javaField('java/lang/Thread', 'inheritedAccessControlContext');

/** The parameters of `executePrivileged` that say whose rights its action has. */
const enum Privileged {
  context = 1,
  caller,
}

/** The protection domains on the stack, down to the caller of the nearest `doPrivileged`. */
function* stackContext(thread: JavaThread): Routine<Ref> {
  const { vm } = thread;
  const { i32 } = vm.arena;
  const klass = vm.dictionary.bootClass(CONTEXT);
  if (!klass.isInitialized) yield* initializeClass(thread, klass);

  const domains = new Set<Ref>();
  let privilegedContext: Ref | undefined;
  forEachFrame(thread, ({ holder, name }, _, frame) => {
    if (name === 'executePrivileged' && holder.name === CONTROLLER) {
      const local = (index: Privileged): Ref =>
        i32[i32[frame + FrameField.locals] - index * Word.units];
      privilegedContext = local(Privileged.context);
      const caller = local(Privileged.caller);
      if (caller !== 0) domains.add(vm.objects.klassOfMirror(caller).protectionDomain);
      return true;
    }
    domains.add(holder.protectionDomain);
    return false;
  });
  domains.delete(0);
  // Null says that all the code is the JDK's own and privileged.
  if (domains.size === 0 && privilegedContext === 0) return 0;

  const array =
    domains.size && vm.objects.newObjectArray('java/security/ProtectionDomain', [...domains]);
  const context = vm.objects.newInstance(klass);
  contextField.set(vm, context, array);
  privilegedContextField.set(vm, context, privilegedContext ?? 0);
  isPrivilegedField.set(vm, context, +(privilegedContext !== undefined));
  isAuthorizedField.set(vm, context, 1);
  return context;
}

export const accessControllerNatives = natives(CONTROLLER, {
  'getStackAccessControlContext()Ljava/security/AccessControlContext;': stackContext,
  'getInheritedAccessControlContext()Ljava/security/AccessControlContext;': ({ vm, object }) =>
    inheritedField.get(vm, object),
  'getProtectionDomain(Ljava/lang/Class;)Ljava/security/ProtectionDomain;': ({ vm }, mirror: Ref) =>
    vm.objects.klassOfMirror(mirror).protectionDomain,
  // Only a compiler could leave a value out of a frame.
  'ensureMaterializedForStackWalk(Ljava/lang/Object;)V': nothingToDo,
});
