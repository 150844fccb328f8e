// A few forms make up most of what templates run. This loop does them without a call, and
// leaves all that is unusual, faults included, to an instruction's Semantics.
import { type Cpu, OUTSIDE } from './cpu.js';
import { carryFlags, Flag, holds, resultFlags } from './flags.js';
import { type Instruction, Kind, type Operand, Shortcut } from './instruction.js';

/** By an instruction's name, and then for each operand: r, x, m or i for its Kind, and its bytes. */
const FORMS: readonly [RegExp, Shortcut][] = [
  [/^mov r4 [rmi]/, Shortcut.move],
  [/^movzx r4/, Shortcut.moveUnsigned],
  [/^movsxd? r[48]/, Shortcut.moveSigned],
  [/^mov r8/, Shortcut.moveLong],
  [/^movsd x16 m8/, Shortcut.loadDouble],
  [/^addsd/, Shortcut.addDouble],
  [/^subsd/, Shortcut.subtractDouble],
  [/^mulsd/, Shortcut.multiplyDouble],
  [/^movaps x16 x/, Shortcut.moveVector],
  [/^mov m4 [ri]/, Shortcut.store],
  [/^(mov m8 r|movsd m8 x)/, Shortcut.storeLong],
  [/^lea r4/, Shortcut.address],
  [/^add r4/, Shortcut.add],
  [/^sub r4/, Shortcut.subtract],
  [/^cmp r4/, Shortcut.compare],
  [/^test r4 [ri]/, Shortcut.test],
  [/^jcc/, Shortcut.branch],
  [/^jmp m8/, Shortcut.dispatch],
];

export function shortcutFor(name: string, first: Operand, second: Operand): Shortcut {
  const form = [name, ...[first, second].map(({ kind, size }) => 'rxim'[kind] + size)].join(' ');
  return FORMS.find(([pattern]) => pattern.test(form))?.[1] ?? Shortcut.none;
}

/**
 * Runs from `cpu.pc` for as long as the instructions have been decoded, and stay in the code. No
 * other OS thread may be using the memory.
 */
export function runDecoded(cpu: Cpu, decoded: readonly (Instruction | undefined)[]): void {
  const { words, doubles, code, data } = cpu;
  let { pc } = cpu;
  let instruction = pc === OUTSIDE ? undefined : decoded[pc];
  while (instruction !== undefined) {
    const { first, second } = instruction;
    let { shortcut } = instruction;
    pc = instruction.end;

    let { view } = data;
    let at = 0;
    let source: number;
    if (shortcut < Shortcut.store ? second.kind !== Kind.memory : shortcut > Shortcut.dispatch) {
      // An immediate's register is the one that is zero, and a register's immediate is zero.
      source = words[second.word] | second.low;
    } else {
      const { word, index, scale, low } = shortcut < Shortcut.store ? second : first;
      const high = words[word + 1];
      const region = high === data.high ? data : code;
      const scaled = Math.imul(words[index], scale);
      const sum = (words[word] + scaled) | 0;
      at = (sum + low) | 0;
      // Whatever has not fitted in 31 bits shows here, or has made `at` negative.
      const excess = ((words[word] | scaled | sum) >> 31) | (words[index] >> 29) | words[index + 1];
      ({ view } = region);
      if (excess === 0 && high === region.high && at >= region.codeEnd && at <= region.size - 8) {
        source = view.getInt32(at, true);
      } else {
        source = 0;
        shortcut = Shortcut.none;
      }
    }

    const to = first.word;
    switch (shortcut) {
      case Shortcut.move:
        words[to] = source;
        words[to + 1] = 0;
        break;
      case Shortcut.moveUnsigned:
        words[to] = source & (second.size === 1 ? 0xff : 0xffff);
        words[to + 1] = 0;
        break;
      case Shortcut.moveSigned: {
        const unused = 32 - 8 * second.size;
        const value = (words[to] = (source << unused) >> unused);
        words[to + 1] = first.size === 8 ? value >> 31 : 0;
        break;
      }
      case Shortcut.moveVector:
        for (let word = 0; word < 4; word++) words[to + word] = words[second.word + word];
        break;
      case Shortcut.addDouble:
      case Shortcut.subtractDouble:
      case Shortcut.multiplyDouble: {
        const a = doubles[to >> 1];
        const b =
          second.kind === Kind.memory ? view.getFloat64(at, true) : doubles[second.word >> 1];
        const result =
          shortcut === Shortcut.addDouble
            ? a + b
            : shortcut === Shortcut.subtractDouble
              ? a - b
              : a * b;
        if (result === result) doubles[to >> 1] = result;
        else instruction.execute(cpu, instruction);
        break;
      }
      case Shortcut.loadDouble:
        words[to + 2] = words[to + 3] = 0;
      // Falls through.
      case Shortcut.moveLong:
        words[to] = source;
        words[to + 1] =
          second.kind === Kind.memory
            ? view.getInt32(at + 4, true)
            : words[second.word + 1] | second.high;
        break;
      case Shortcut.storeLong:
        view.setInt32(at + 4, words[second.word + 1], true);
      // Falls through.
      case Shortcut.store:
        view.setInt32(at, words[second.word] | second.low, true);
        break;
      case Shortcut.address:
        words[to] = words[second.word] + Math.imul(words[second.index], second.scale) + second.low;
        words[to + 1] = 0;
        break;
      case Shortcut.add: {
        const left = words[to];
        const sum = (words[to] = (left + source) | 0);
        words[to + 1] = 0;
        setFlags(cpu, sum, (left & source) | ((left | source) & ~sum));
        break;
      }
      case Shortcut.subtract:
      case Shortcut.compare: {
        const left = words[to];
        const difference = (left - source) | 0;
        setFlags(cpu, difference, (~left & source) | ((~left | source) & difference));
        if (shortcut === Shortcut.compare) break;
        words[to] = difference;
        words[to + 1] = 0;
        break;
      }
      case Shortcut.test:
        setFlags(cpu, words[to] & source, 0);
        break;
      case Shortcut.branch:
        if (!holds(instruction.condition, cpu.flags)) break;
        cpu.jump(first.low, first.high);
        ({ pc } = cpu);
        break;
      case Shortcut.dispatch:
        cpu.jump(source, view.getInt32(at + 4, true));
        ({ pc } = cpu);
        break;
      default:
        cpu.offset = instruction.offset;
        cpu.pc = pc;
        instruction.execute(cpu, instruction);
        ({ pc } = cpu);
    }
    if (pc === instruction.end) instruction = instruction.next ??= decoded[pc];
    else instruction = pc === OUTSIDE ? undefined : decoded[pc];
  }
  cpu.pc = pc;
}

function setFlags(cpu: Cpu, result: number, carries: number): void {
  cpu.flags = (cpu.flags & Flag.direction) | resultFlags(4, result, 0) | carryFlags(4, carries, 0);
}
