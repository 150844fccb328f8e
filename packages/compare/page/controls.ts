import type { Motion } from '../src/report/motions.js';
import { button, element, withAttributes } from './dom.js';

/** Each motion's label, its key as events name it and as it is shown, and what it does. */
const MOTIONS: Record<Motion, readonly [string, string, string, string]> = {
  back: ['Back', 'ArrowLeft', '←', 'To the step before'],
  step: ['Step', 'ArrowRight', '→', 'To the next step'],
  over: ['Over', 'o', 'O', 'To the next step of this method, passing over its calls'],
  out: ['Out', 'u', 'U', 'To the next step of the caller'],
};

/** A button that shows its key. */
export function keyedButton(
  label: string,
  key: string,
  title: string,
  action: () => void,
): HTMLButtonElement {
  return button([`${label} `, element('kbd', '', key)], title, action);
}

export function motionButtons(move: (motion: Motion) => void): HTMLButtonElement[] {
  return Object.entries(MOTIONS).map(([motion, [label, , key, title]]) =>
    withAttributes(
      keyedButton(label, key, title, () => move(motion as Motion)),
      { class: motion },
    ),
  );
}

function isForTyping(target: EventTarget | null): boolean {
  if (target instanceof HTMLInputElement) return !['range', 'checkbox'].includes(target.type);
  return target instanceof HTMLElement && (target.isContentEditable || target.matches('textarea'));
}

/** Has the motions' keys act, while `isActive` and unless they are being typed. */
export function listenForMotions(move: (motion: Motion) => void, isActive: () => boolean): void {
  document.addEventListener('keydown', (event) => {
    const [motion] =
      Object.entries(MOTIONS).find(
        ([, [, key]]) => key.toLowerCase() === event.key.toLowerCase(),
      ) ?? [];
    const isTaken = event.altKey || event.ctrlKey || event.metaKey || isForTyping(event.target);
    if (!motion || isTaken) return;
    // A slider that has the focus would move by itself, even off screen.
    if (isActive() || event.target instanceof HTMLInputElement) event.preventDefault();
    if (isActive()) move(motion as Motion);
  });
}

/** A row of buttons, of which one is pressed. */
export class Choice<Value extends string> {
  readonly element: HTMLElement;
  private readonly buttons = new Map<Value, HTMLButtonElement>();
  private chosen: Value;

  /** @param options Each value's label and tooltip. The first is chosen. */
  constructor(
    label: string,
    options: Record<Value, readonly [string, string]>,
    onChoose: (value: Value) => void = () => {},
  ) {
    const values = Object.keys(options) as Value[];
    for (const value of values) {
      const choose = (): void => {
        if (value !== this.chosen) onChoose((this.value = value));
      };
      this.buttons.set(value, button(options[value][0], options[value][1], choose));
    }
    this.element = withAttributes(
      element('span', 'choice', element('span', '', label), [...this.buttons.values()]),
      { role: 'group', 'aria-label': label },
    );
    this.value = this.chosen = values[0];
  }

  get value(): Value {
    return this.chosen;
  }

  set value(value: Value) {
    this.chosen = value;
    for (const [each, made] of this.buttons) made.ariaPressed = String(each === value);
  }
}
