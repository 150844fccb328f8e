/** Builds elements. Strings become text nodes and are never parsed, so a name stays a name. */

export type Child = Node | string | false | undefined | readonly Child[];

type Attributes = Record<string, string | number | undefined>;

function nodesOf(children: readonly Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (child === false || child === undefined) return [];
    return typeof child === 'string' || child instanceof Node ? [child] : nodesOf(child);
  });
}

/** Replaces what an element holds. */
export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...nodesOf(children));
  return parent;
}

export function withAttributes<Target extends Element>(
  target: Target,
  attributes: Attributes,
): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) target.setAttribute(name, String(value));
  }
  return target;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classes: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = withAttributes(document.createElement(tag), { class: classes || undefined });
  return fill(made, children);
}

export function svg(tag: string, attributes: Attributes, ...children: Child[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fill(withAttributes(made, attributes), children);
}

export function button(label: Child, title: string, action: () => void): HTMLButtonElement {
  const made = withAttributes(element('button', '', label), { type: 'button', title });
  made.addEventListener('click', action);
  return made;
}

/** A part of the page. The navigation bar is made from these. */
export function section(id: string, title: string, lead: Child, ...children: Child[]): HTMLElement {
  const heading = [element('h2', '', title), element('p', 'lead', lead)];
  return withAttributes(element('section', '', heading, children), { id });
}

export function card(
  classes: string,
  title: Child,
  note: Child,
  ...children: Child[]
): HTMLElement {
  const heading = element('h3', '', element('span', '', title), element('small', '', note));
  return element('div', `card ${classes}`, heading, children);
}
