// A subroutine's frame differs by caller, so a bci may have several states: one per calling
// context. Only the return addresses in a running frame tell which is its own, and since frames
// carry no tags, a slot may be read only if it holds a return address in every state in question.
// States that cannot be told apart in that way are merged. That loses nothing that code can use,
// for without its return address a context never returns.
import { SlotKind } from '../constants.js';

/** The locals and then the stack. Each is a SlotKind, and a return address has its bci above that. */
export type State = number[];

const kindBits = 3;

export function returnAddressTo(bci: number): number {
  return (bci << kindBits) | SlotKind.returnAddress;
}

export function returnBci(slot: number): number {
  return slot >> kindBits;
}

export function slotKind(slot: number): SlotKind {
  return slot & ((1 << kindBits) - 1);
}

/** Whether all that `known` says of a frame is also true of `state`. */
export function covers(known: State, state: State): boolean {
  for (let at = 0; at < known.length; at++) {
    if (known[at] !== state[at] && known[at] !== SlotKind.dead) return false;
  }
  return true;
}

function merge(states: State[]): State {
  const merged = states[0].slice();
  for (let index = 1; index < states.length; index++) {
    const state = states[index];
    for (let at = 0; at < merged.length; at++) {
      if (merged[at] !== state[at]) merged[at] = SlotKind.dead;
    }
  }
  return merged;
}

/** A slot that holds a return address in all the states, and not always the same one; or -1. */
function tellingSlot(states: State[]): number {
  return states[0].findIndex(
    (first, at) =>
      slotKind(first) === SlotKind.returnAddress &&
      states.every((state) => slotKind(state[at]) === SlotKind.returnAddress) &&
      states.some((state) => state[at] !== first),
  );
}

/** Merges states until {@link select} can tell the rest apart. The result shares no array with them. */
export function separate(states: State[]): State[] {
  const slot = tellingSlot(states);
  if (slot < 0) return [merge(states)];
  const groups = new Map<number, State[]>();
  for (const state of states) {
    const group = groups.get(state[slot]);
    if (group === undefined) groups.set(state[slot], [state]);
    else group.push(state);
  }
  return [...groups.values()].flatMap(separate);
}

/** The state of a running frame, given the bci to which the address in each of its slots returns. */
export function select(states: State[], readReturnBci: (slot: number) => number): State {
  const slot = tellingSlot(states);
  if (slot < 0) return merge(states);
  const bci = readReturnBci(slot);
  const matching = states.filter((state) => returnBci(state[slot]) === bci);
  if (matching.length === 0) throw new RangeError(`No jsr that leads here returns to bci ${bci}`);
  return select(matching, readReturnBci);
}
