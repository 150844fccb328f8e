import type { ClassFile, Code, Member } from '@zerospot/classfile';
import { findBlocks, TypeInferrer } from '../dataflow.js';
import { VerificationError } from '../errors.js';
import { KindFlow } from '../maps/kind-flow.js';
import { ClassContext, ClassNeeded, UnreadableStackMap } from './class-context.js';
import type { Hierarchy } from './hierarchy.js';
import { TypeChecker } from './type-checker.js';

/** Stack maps came with this version, the only one in which they may be wrong or missing. */
const stackMapVersion = 50;

/** Below this product of code, slots and handlers, a method's reference maps are sure to be cheap. */
const smallMethod = 1 << 22;

/**
 * Verifies the code of a class that has passed {@link checkFormat} (JVMS §4.9, §4.10). It looks
 * classes up when and in the order that HotSpot loads them, and yields what the lookups yield.
 * @throws VerificationError for a VerifyError, or a ClassFormatError in a table that belongs to code.
 */
export function* verifyClass<Y>(
  file: ClassFile,
  hierarchy: Hierarchy<Y>,
): Generator<Y, void, void> {
  if (file.majorVersion >= stackMapVersion) {
    try {
      return yield* settled(new ClassContext(file, hierarchy, false), checkTypes);
    } catch (error) {
      const failsOver = isRefusal(error) && !(error instanceof UnreadableStackMap);
      if (file.majorVersion > stackMapVersion || !failsOver) throw error;
    }
  }
  yield* settled(new ClassContext(file, hierarchy, true), inferTypes);
}

function isRefusal(error: unknown): boolean {
  return (
    error instanceof VerificationError &&
    (error.javaClass === 'java/lang/VerifyError' ||
      error.javaClass === 'java/lang/ClassFormatError')
  );
}

/** What was assumed before a fault was found comes first, and may fail in another way. */
function* settled<Y>(
  context: ClassContext<Y>,
  verify: (context: ClassContext<Y>) => Generator<Y, void, void> | void,
): Generator<Y, void, void> {
  try {
    yield* verify(context) ?? [];
  } catch (error) {
    if (isRefusal(error)) yield* context.settle();
    throw error;
  }
  yield* context.settle();
}

function checkTypes(context: ClassContext): void {
  for (const method of context.file.methods) {
    const body = method.attribute('Code');
    if (body === undefined) continue;
    context.earn(body.code.length);
    new TypeChecker(context, method, body).check();
    if (!isSmall(body)) tryReferenceMaps(context, method, body);
  }
}

function* inferTypes<Y>(context: ClassContext<Y>): Generator<Y, void, void> {
  for (const method of context.file.methods) {
    const body = method.attribute('Code');
    if (body === undefined) continue;
    context.earn(body.code.length);
    const inferrer = new TypeInferrer(context, method, body);
    for (;;) {
      try {
        inferrer.run();
        break;
      } catch (error) {
        if (!(error instanceof ClassNeeded)) throw error;
        yield* context.settle();
        yield* context.load(error.type);
      }
    }
    if (inferrer.blocks.hasSubroutines || !isSmall(body)) tryReferenceMaps(context, method, body);
  }
}

function isSmall({ code, maxLocals, maxStack, exceptionTable }: Code): boolean {
  return code.length * (maxLocals + maxStack) * (exceptionTable.length + 1) < smallMethod;
}

/** A collection cannot fail, so a method whose maps would cost too much is refused here. */
function tryReferenceMaps(context: ClassContext, method: Member, body: Code): void {
  const spend = (bci: number, work: number): void => context.spend({ method, bci }, work);
  new KindFlow(context.file, method, body, findBlocks(body), spend);
}
