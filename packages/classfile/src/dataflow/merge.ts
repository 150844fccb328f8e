// The type of a slot where two paths join (JVMS §4.10.2.2).
import { Type } from '../constants.js';
import type { FlowContext, Site } from './context.js';

export function mergeTypes(context: FlowContext, site: Site, known: Type, incoming: Type): Type {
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
  if (!knownIsArray) return context.commonSuperclass(known, incoming);
  if (!types.holdsReferences(known) || !types.holdsReferences(incoming)) return Type.object;
  const component = mergeTypes(
    context,
    site,
    types.componentOf(known),
    types.componentOf(incoming),
  );
  return component === Type.top ? Type.top : types.arrayOf(component);
}
