import { forEachFrame, type JavaThread, type Klass, type Method } from '@zerospot/runtime';
import { VmAnnotation } from '../library/java-classes.js';

/** Whether a method only carries out a reflective or method handle call, and so is nobody's caller. */
export function isCallPlumbing(method: Method): boolean {
  const { holder } = method;
  if (holder.name === 'java/lang/reflect/Method') return method.name === 'invoke';
  if (method.hasVmAnnotation(VmAnnotation.compiledLambdaForm)) return true;
  for (let klass = holder.superclass; klass; klass = klass.superclass) {
    if (klass.name === 'jdk/internal/reflect/MethodAccessorImpl') return klass.loader.isBoot;
  }
  return false;
}

/** The class of the method `depth` calls up from the running native, which is depth 0. */
export function callerClass(thread: JavaThread, depth: number): Klass | undefined {
  let found: Klass | undefined;
  let seen = 0;
  forEachFrame(thread, (method) => {
    if ((seen > 1 && isCallPlumbing(method)) || seen++ < depth) return false;
    found = method.holder;
    return true;
  });
  return found;
}
