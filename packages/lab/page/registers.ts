import { element, fill } from '../../compare/page/dom.js';
import { Pane } from '../../compare/page/pane.js';
import type { MachineStep } from '../common/protocol.js';

/** The registers that are shown, and what the generated code keeps in them. */
const ROLES = {
  rax: 'top',
  rcx: '',
  rdx: '',
  xmm0: '',
  rsi: 'bcp',
  rbp: 'sp',
  r12: 'frame',
  r13: 'budget',
  r8: '',
  r9: '',
  r10: '',
  r11: '',
  rdi: 'locals',
  rbx: 'arena',
  r14: 'thread',
  r15: 'table',
};

/** Small ints as Java would print them, and all else in hexadecimal. */
function format(bits: bigint): string {
  const int = Number(BigInt.asIntN(32, bits));
  return bits >> 32n === 0n && Math.abs(int) < 1_000_000 ? String(int) : `0x${bits.toString(16)}`;
}

/** The simulated processor before an instruction. */
export class RegistersPane extends Pane {
  constructor() {
    super('side-0 processor', 'Registers');
  }

  show(now: MachineStep | undefined, before: MachineStep | undefined = now): void {
    this.entitle('Registers', now && `flags: ${now.flags.join(' ') || 'none'}`);
    if (!now) {
      fill(this.body, element('p', 'more', 'No template ran this step.'));
      return;
    }
    const cells = Object.entries(ROLES).map(([name, role]) =>
      element(
        'div',
        now.registers[name] === before!.registers[name] ? '' : 'changed',
        element('b', '', name),
        element('small', '', role),
        element('span', '', format(now.registers[name])),
      ),
    );
    fill(this.body, element('div', 'cells', cells));
  }
}
