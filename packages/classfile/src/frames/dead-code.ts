import { codeTypeAnnotations } from '../attributes/type-annotations.js';
import type { Code, ExceptionHandler } from '../attributes/types.js';
import { Op } from '../constants.js';

/**
 * The type checker also checks code that nothing reaches (JVMS §4.10.1.6), for which no dataflow
 * can find types. Each such range becomes `nop … athrow`, which needs only a Throwable, and leaves
 * the ranges of the handlers. No offset changes.
 */
export function blankDeadCode(body: Code, dead: readonly [start: number, end: number][]): void {
  // The old code may be a view of the caller's bytes.
  body.code = body.code.slice();
  for (const [start, end] of dead) body.code.fill(Op.nop, start, end)[end - 1] = Op.athrow;

  const handlers: ExceptionHandler[] = [];
  const newIndices = body.exceptionTable.map((handler) => {
    const first = handlers.length;
    let { startPc } = handler;
    for (const [start, end] of dead) {
      if (start >= handler.endPc) break;
      if (startPc < start) handlers.push({ ...handler, startPc, endPc: start });
      startPc = Math.max(startPc, end);
    }
    if (startPc < handler.endPc) handlers.push({ ...handler, startPc });
    return handlers.length > first ? first : undefined;
  });
  body.exceptionTable = handlers;

  for (const name of codeTypeAnnotations) {
    const annotations = body.attribute(name)?.flatMap((annotation) => {
      if (!('exceptionTableIndex' in annotation.targetInfo)) return annotation;
      const exceptionTableIndex = newIndices[annotation.targetInfo.exceptionTableIndex];
      if (exceptionTableIndex === undefined) return [];
      return { ...annotation, targetInfo: { exceptionTableIndex } };
    });
    if (annotations !== undefined) body.setAttribute(name, annotations);
  }
}
