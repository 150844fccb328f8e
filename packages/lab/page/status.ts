import { type Child, element, fill, withAttributes } from '../../compare/page/dom.js';

/** The line at the foot of the page. */
export class StatusBar {
  readonly element: HTMLElement;
  private readonly text = withAttributes(element('span', 'status'), { role: 'status' });
  private readonly bar = withAttributes(element('progress', ''), { 'aria-label': 'Progress' });

  constructor() {
    const link = (href: string, text: string): HTMLElement =>
      withAttributes(element('a', '', text), { href, target: '_blank' });
    const licences = [
      link('JDK-LICENSE.txt', `OpenJDK ${document.body.dataset.version}`),
      link('LICENSE.txt', 'Licences'),
    ];
    this.element = element('footer', '', element('div', '', this.bar, this.text), licences);
    this.say('');
  }

  say(text: Child, mood: '' | 'agree' | 'differ' = ''): void {
    this.bar.hidden = true;
    fill(this.text, text).className = `status ${mood}`;
  }

  /** @param fraction How much is done, if that is known. */
  busy(text: string, fraction?: number): void {
    this.say(text);
    this.bar.hidden = false;
    if (fraction === undefined) this.bar.removeAttribute('value');
    else this.bar.value = fraction;
  }
}
