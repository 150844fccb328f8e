import type { BytecodeImplementation, Report } from '../src/model.js';
import { standsFor } from '../src/report/bytecode-names.js';
import {
  machineCode,
  REGISTERS,
  sourcePlace,
  switchSource,
  TOS_STATES,
  transition,
} from './code.js';
import { button, card, element, fill, section, withAttributes } from './dom.js';

function designs(implementation: BytecodeImplementation): HTMLElement[] {
  const templates = implementation.templates.map((template) => {
    const register = TOS_STATES[template.entryState]?.register;
    const note = register ? `entered with the top in ${register}` : 'entered with nothing cached';
    return card(
      'side-0',
      transition(template),
      template.spills ? `${note}, which it spills` : note,
      machineCode(template),
    );
  });
  return [
    card('side-1', 'Switch case', sourcePlace(implementation), switchSource(implementation)),
    element('p', 'registers', REGISTERS),
    element(
      'div',
      'templates',
      templates.length > 0 ? templates : card('side-0', 'Template', '', machineCode(undefined)),
    ),
  ];
}

/** A list of the Bytecodes, and both designs' code for the chosen one. */
export function bytecodesSection({ implementations, divergence }: Report): HTMLElement {
  const view = element('div', 'designs');
  const choices = implementations.map(({ name }) => button(name, name, () => choose(name)));
  function choose(name: string): void {
    for (const choice of choices) choice.ariaPressed = String(choice.title === name);
    fill(view, designs(implementations.find((each) => each.name === name)!));
  }
  const search = withAttributes(element('input', ''), {
    type: 'search',
    placeholder: 'Find a bytecode',
    'aria-label': 'Find a bytecode',
  });
  const outcome = withAttributes(element('p', 'outcome'), { role: 'status' });
  let found: string[] = [];
  search.addEventListener('input', () => {
    const typed = search.value.trim().toLowerCase();
    const names = implementations.map(({ name }) => name);
    // A name that is typed whole comes before those that merely contain it.
    const meant = names.filter((name) => standsFor(typed, name));
    found = meant.length > 0 ? meant : names.filter((name) => name.includes(typed));
    for (const choice of choices) {
      choice.hidden = !found.includes(choice.title) && !choice.title.includes(typed);
    }
    if (found.includes(typed)) found = [typed];
    if (found.length === 0) fill(outcome, `No bytecode is called ${search.value.trim()}.`);
    else fill(outcome, meant.includes(found[0]) && found[0] !== typed && `${typed} runs as:`);
  });
  search.addEventListener('keydown', ({ key }) => {
    if (key === 'Enter' && found.length > 0) choose(found[0]);
  });
  choose(divergence?.rewritten ?? 'iadd');

  return section(
    'bytecodes',
    'One bytecode, two designs',
    'The switch interpreter’s source, and the machine code that was generated for each state of the cached top of stack. Short forms are folded (iload_1 is iload), and resolved ones begin with fast_.',
    element(
      'div',
      'explorer',
      element('div', 'card picker', search, outcome, element('div', 'scroller', choices)),
      view,
    ),
  );
}
