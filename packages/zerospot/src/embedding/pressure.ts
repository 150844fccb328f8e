import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Ref } from '@zerospot/arena';
import { attachThread } from '@zerospot/natives';
import { collect, type ForeignHeap, Reachability, type Vm } from '@zerospot/runtime';
import type { Callbacks } from './callbacks.js';
import type { Roots } from './roots.js';

/** While Java has room, a collection of V8's is followed by this many times as long without one. */
const REST_FACTOR = 10;
/** JavaScript's memory may grow by this much, or by half, before Java looks for dead callbacks. */
const LEAST_GROWTH = 64 << 20;

let collectJavaScript: (() => void) | undefined;

/** V8 gives `gc` to each context that is made while its flag is set. */
function exposeCollector(): () => void {
  const exposed = runInNewContext('globalThis.gc') as (() => void) | undefined;
  if (exposed) return exposed;
  setFlagsFromString('--expose-gc');
  const collector = runInNewContext('gc') as () => void;
  setFlagsFromString('--no-expose-gc');
  return collector;
}

/**
 * Lets each collector hear of the other's need. A small reference in JavaScript may hold much of
 * Java's heap, and a small Java object a large closure, and neither collector would hurry for those.
 */
export class Pressure implements ForeignHeap {
  private restUntil = 0;
  /** The least memory that JavaScript has been seen to use since Java's last full collection. */
  private leastJavaScriptBytes = Infinity;
  /** Java's use of its heap when the latest reference was made, and that figure at the last turn. */
  private bytesAtReference = 0;
  private bytesAtTurn = 0;
  /** During a search for cycles, it holds the functions that Java reaches from roots of its own. */
  reachedFromJava: object | undefined = undefined;
  /** Its callback runs after each of V8's full collections. */
  private readonly watcher = new FinalizationRegistry(() => this.afterJavaScriptCollection());

  constructor(
    private readonly vm: Vm,
    private readonly roots: Roots,
    private readonly callbacks: Callbacks,
  ) {
    vm.foreignHeap = this;
    roots.onHold = () => (this.bytesAtReference = vm.heap.usedBytes);
    this.watcher.register({}, undefined);
  }

  /** V8 frees no target of a WeakRef that was made or read since the event loop last turned. */
  get needsTurn(): boolean {
    return Math.abs(this.bytesAtReference - this.bytesAtTurn) > this.vm.heap.maximumBytes / 64;
  }

  noteTurn(): void {
    this.bytesAtTurn = this.bytesAtReference;
  }

  beforeFullCollection(isDemanded: boolean): void {
    this.leastJavaScriptBytes = Infinity;
    if (this.roots.size === 0) return;
    const { usedBytes, maximumBytes } = this.vm.heap;
    const isUrgent = isDemanded || usedBytes > maximumBytes / 2;
    const start = performance.now();
    if (!isUrgent && start < this.restUntil) return;
    if (isDemanded && this.callbacks.size > 0) this.loosen();
    (collectJavaScript ??= exposeCollector())();
    this.roots.sweep();
    this.callbacks.tighten();
    this.reachedFromJava = undefined;
    this.bytesAtReference = 0;
    this.bytesAtTurn = Infinity;
    this.restUntil = start + (performance.now() - start) * REST_FACTOR;
  }

  /**
   * Lets V8's next collection find the cycles that pass through both heaps: a function is then held
   * only by what holds its Java object. This is a call of its own so that no local outlasts it.
   */
  private loosen(): void {
    this.reachedFromJava = this.roots.loosen(new Reachability(this.vm, this.callbacks.loosen()));
  }

  sweepWeakRoots(forward: (object: Ref) => Ref): void {
    this.callbacks.sweep(forward);
  }

  /** As at a yield, the caller may hold no raw reference. */
  collectIfJavaScriptHasGrown(): void {
    if (this.hasJavaScriptGrown()) this.collectForJavaScript();
  }

  /** V8 collects first here too: a callback's object may be held by a reference that was dropped. */
  private collectForJavaScript(): void {
    collect(this.vm, { cause: 'JavaScript Heap', full: true });
  }

  private hasJavaScriptGrown(): boolean {
    if (this.callbacks.size === 0) return false;
    const { used_heap_size, external_memory, heap_size_limit } = getHeapStatistics();
    const bytes = used_heap_size + external_memory;
    const least = (this.leastJavaScriptBytes = Math.min(this.leastJavaScriptBytes, bytes));
    const room = heap_size_limit - used_heap_size;
    return bytes - least > Math.min(Math.max(LEAST_GROWTH, least / 2), room / 8);
  }

  private afterJavaScriptCollection(): void {
    const { vm } = this;
    if (vm.exitStatus !== undefined) return;
    this.watcher.register({}, undefined);
    if (!this.hasJavaScriptGrown()) return;
    // On a thread of its own, so that the program's calls stay on theirs.
    attachThread(vm, 'JavaScript collector', true, (thread) => {
      this.collectForJavaScript();
      return thread.yieldSlice();
    });
    vm.host.wake();
  }
}
