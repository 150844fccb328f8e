/** Something that waits for a time. `timerIndex` belongs to the queue, and is -1 outside it. */
export interface Timed {
  deadline: number;
  timerIndex: number;
}

/** A binary heap by deadline, from which a waiter that is woken early can be taken out. */
export class TimerQueue<Entry extends Timed> {
  private readonly heap: Entry[] = [];

  get first(): Entry | undefined {
    return this.heap.length > 0 ? this.heap[0] : undefined;
  }

  add(entry: Entry): void {
    this.settle(entry, this.heap.push(entry) - 1);
  }

  remove(entry: Entry): void {
    const index = entry.timerIndex;
    if (index < 0) return;
    const last = this.heap.pop()!;
    entry.timerIndex = -1;
    if (last !== entry) this.settle(last, index);
  }

  /** Moves an entry up or down from the hole at `index` to where it belongs. */
  private settle(entry: Entry, index: number): void {
    const { heap } = this;
    for (;;) {
      const parent = (index - 1) >> 1;
      let child = 2 * index + 1;
      if (child + 1 < heap.length && heap[child + 1].deadline < heap[child].deadline) child++;
      let next: number;
      if (index > 0 && entry.deadline < heap[parent].deadline) next = parent;
      else if (child < heap.length && heap[child].deadline < entry.deadline) next = child;
      else break;
      heap[index] = heap[next];
      heap[index].timerIndex = index;
      index = next;
    }
    heap[index] = entry;
    entry.timerIndex = index;
  }
}
