// Type annotations on code name their places by offset (JVMS §4.7.20.1), and must follow them.
import { codeTypeAnnotations, type TargetInfo } from '../attributes/type-annotations.js';
import type { Code } from '../attributes/types.js';
import type { CodeItem, Handler } from './items.js';
import type { CodeReader } from './read-code.js';

/** Gives new code the old code's type annotations, but for those whose places are gone. */
export type MoveAnnotations = (
  body: Code,
  bcis: ReadonlyMap<CodeItem, number>,
  handlers: readonly Handler[],
) => void;

type Place = (
  bcis: ReadonlyMap<CodeItem, number>,
  handlers: readonly Handler[],
) => TargetInfo | undefined;

export function followAnnotations(
  old: Code,
  reader: CodeReader,
  oldHandlers: readonly Handler[],
): MoveAnnotations {
  const placeOf = (info: TargetInfo): Place => {
    if ('offset' in info) {
      const instruction = reader.instructions.get(info.offset);
      return (bcis) => {
        const offset = instruction && bcis.get(instruction);
        return offset === undefined ? undefined : ({ ...info, offset } as TargetInfo);
      };
    }
    if ('exceptionTableIndex' in info) {
      const handler = oldHandlers[info.exceptionTableIndex];
      return (_, handlers) => {
        const exceptionTableIndex = handlers.indexOf(handler);
        return exceptionTableIndex < 0 ? undefined : { exceptionTableIndex };
      };
    }
    if (!('table' in info)) return () => info;
    const ranges = info.table.map(({ startPc, length, index }) => ({
      start: reader.labelFrom(startPc),
      end: reader.labelFrom(startPc + length),
      index,
    }));
    return (bcis) => ({
      table: ranges
        .filter(({ start, end }) => bcis.has(start) && bcis.has(end))
        .map(({ start, end, index }) => ({
          startPc: start.bci,
          length: end.bci - start.bci,
          index,
        })),
    });
  };
  const tables = codeTypeAnnotations.map((name) => ({
    name,
    placed: (old.attribute(name) ?? []).map((annotation) => ({
      annotation,
      place: placeOf(annotation.targetInfo),
    })),
  }));

  return (body, bcis, handlers) => {
    for (const { name, placed } of tables) {
      const moved = placed.flatMap(({ annotation, place }) => {
        const targetInfo = place(bcis, handlers);
        return targetInfo === undefined ? [] : { ...annotation, targetInfo };
      });
      if (moved.length > 0) body.addAttribute(name, moved);
    }
  };
}
