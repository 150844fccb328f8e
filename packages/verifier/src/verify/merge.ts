// The type of a slot where two paths join (JVMS §4.10.2.2).
import type { ClassContext, Site } from './class-context.js';
import type { ClassInfo } from './hierarchy.js';
import { Type } from './types.js';

/** Thrown by a merge that cannot go on until this class is loaded. */
export class ClassNeeded {
  constructor(readonly type: Type) {}
}

export function mergeTypes(context: ClassContext, site: Site, known: Type, incoming: Type): Type {
  if (known === incoming) return known;
  if (known < Type.null || incoming < Type.null) return Type.top;
  if (known === Type.null || incoming === Type.object) return incoming;
  if (incoming === Type.null || known === Type.object) return known;

  context.spend(site, 16);
  const { types } = context;
  const knownIsArray = types.isArray(known);
  if (knownIsArray !== types.isArray(incoming)) {
    const other = knownIsArray ? incoming : known;
    const name = types.nameOf(other);
    return name === 'java/lang/Cloneable' || name === 'java/io/Serializable' ? other : Type.object;
  }
  if (!knownIsArray) return mergeClasses(context, known, incoming);
  if (!types.holdsReferences(known) || !types.holdsReferences(incoming)) return Type.object;
  return types.arrayOf(
    mergeTypes(context, site, types.componentOf(known), types.componentOf(incoming)),
  );
}

/** An interface counts as Object, which is assignable to any interface in its turn. */
function mergeClasses(context: ClassContext, known: Type, incoming: Type): Type {
  const first = classOf(context, known);
  if (first.isInterface) return Type.object;
  const second = classOf(context, incoming);
  const ancestors = new Set<ClassInfo>();
  for (let at: ClassInfo | null = first; at !== null; at = at.superclass) ancestors.add(at);
  for (let at: ClassInfo | null = second; at !== null; at = at.superclass) {
    if (ancestors.has(at)) return context.types.named(at.name);
  }
  return Type.object;
}

function classOf(context: ClassContext, type: Type): ClassInfo {
  const info = context.classIfLoaded(type);
  if (info === undefined) throw new ClassNeeded(type);
  return info;
}
