import type { Address, Region } from '@zerospot/arena';
import { KlassField, MethodField, StackField, ThreadField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  callLeafNative,
  type Compiler,
  type JavaThread,
  type Klass,
  linkMethod,
  type Method,
  type Vm,
} from '@zerospot/runtime';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Batch } from './batch.js';
import { CodeCache } from './code-cache.js';
import { CompileLog } from './compile-log.js';
import { Bailout, type Environment } from './compiler/compilation.js';
import { optimize } from './compiler/compiler.js';
import type { LeafCalls } from './execution/instances.js';
import { heatOf } from './execution/heat.js';
import { packMonitors, SharkRunner } from './execution/runner.js';
import { MethodData } from './method-data.js';
import { NMethod } from './nmethod.js';
import type { SharkOptions } from './options.js';
import { Policy } from './policy.js';
import { CodeCacheField, NMethodField, Request } from './records.js';

const NEVER = 2 ** 30;

/** How many leaf natives are called between two looks at the clock. */
const CALLS_PER_LOOK = 16;

/** Forgetting takes a pass over all that is known, so it waits for a request, or for this many. */
const MOST_DEAD_CLASSES = 1000;

/** Serves the runners' requests on the VM thread: queues what is hot, compiles it, and discards it. */
export class CompileBroker implements Compiler, LeafCalls {
  private readonly cache: CodeCache;
  private readonly policy: Policy;
  private readonly log: CompileLog;
  private readonly data = new Map<Method, MethodData>();
  /** By bcp, or for a whole method by its record. */
  private readonly nmethods = new Map<Address, NMethod>();
  private readonly queue = new Set<NMethod>();
  private readonly helperSlots = new Map<string, number>();
  private readonly dependents = new Map<Klass, Set<NMethod>>();
  /** Classes that have been unloaded since the last request, and the records of them and their arrays. */
  private readonly deadClasses = new Set<Klass>();
  private readonly deadRecords = new Set<Address>();
  private leafCalls = 0;

  constructor(
    private readonly vm: Vm,
    private readonly runner: SharkRunner,
    private readonly options: SharkOptions,
    region?: Region,
  ) {
    this.cache = new CodeCache(vm.arena, region);
    this.policy = new Policy(this.cache, options);
    this.log = new CompileLog(vm, options);
    if (!options.lockstep) runner.leafCalls = this;
    vm.klasses.unloadListeners.push((klass) => this.noteUnloading(klass));
  }

  serve(thread: JavaThread): void {
    const { i32 } = this.vm.arena;
    // A thread that has been moved to a plain interpreter stops at each call of compiled code.
    if (!(thread.interpreter instanceof SharkRunner)) {
      return this.runner.letInterpreterEnter(i32[thread.address + ThreadField.callee]);
    }
    const request: Request = i32[thread.address + ThreadField.trapArgument];
    const argument = i32[thread.address + ThreadField.secondTrapArgument];
    if (request === Request.stack) return this.growStack(thread, argument / Word.units);
    this.forgetDeadClasses();
    if (request === Request.compile) return this.compileIfRequired(thread);
    // The request may have waited on an OS thread while its code was replaced.
    const nmethod = this.nmethods.get(argument);
    if (nmethod?.record) this.recompile(nmethod, request);
  }

  compile(methods: Iterable<Method>, tier: 1 | 2): void {
    this.forgetDeadClasses();
    for (const method of methods) {
      const data = this.dataOf(method);
      if (!data.hasBytecodes) continue;
      const nmethod = this.nmethodAt(data, 0, 0);
      nmethod.tier = tier;
      if (!nmethod.isRefused) this.queue.add(nmethod);
    }
    this.flushQueue();
  }

  allocate(thread: Address, units: number): Address {
    const { heap } = this.vm;
    return units * 4 > heap.maximumBytes ? 0 : heap.tryAllocate(thread, units);
  }

  callNative(thread: Address, method: Address): boolean {
    const { vm } = this;
    // Natives take time but no ticks. The call then traps, and the scheduler ends the slice.
    if (++this.leafCalls % CALLS_PER_LOOK === 0 && vm.scheduler.isSliceLate) return false;
    return callLeafNative(this.threadAt(thread), vm.klasses.methodAt(method));
  }

  /** The running thread, given its record. */
  threadAt(address: Address): JavaThread {
    return this.vm.scheduler.current?.address === address
      ? this.vm.scheduler.current
      : [...this.vm.threads.list.values()].find((each) => each.address === address)!;
  }

  /** Notes that the thread's callee is hot, or the place where its top frame stands. */
  private compileIfRequired({ address, stack }: JavaThread): void {
    const { vm, policy } = this;
    const { i32 } = vm.arena;
    const callee = i32[address + ThreadField.callee];
    const frame = stack.topFrameAddress;
    const record = callee || i32[frame + FrameField.method];
    if (this.options.lockstep && i32[record + MethodField.kind] === MethodKind.unlinked) return;
    linkMethod(vm, record);
    const data = this.dataOf(vm.klasses.methodAt(record));
    const isCompiled = i32[record + MethodField.compiledEntry] !== 0;
    if (isCompiled && callee !== 0) return;
    const bcp = isCompiled ? i32[frame + FrameField.bcp] : 0;
    const isNew = !this.nmethods.has(bcp || record);
    const nmethod = this.nmethodAt(data, bcp, bcp && packMonitors(i32, frame));
    // One that has code and is hot all the same has met a frame that does not fit it.
    const isWanted = !nmethod.isRefused && nmethod.record === 0;
    const heat = heatOf(this.cache.address, bcp || i32[record + MethodField.code] || record);
    i32[heat] = policy.threshold - (isWanted ? policy.patience : policy.longPatience);
    if (!isWanted || (isNew && policy.mustProveHot(nmethod))) return;
    this.enqueue(nmethod);

    // A frame that has only just been built can still become a call of the new code.
    const isFresh =
      callee === 0 && bcp === 0 && i32[frame + FrameField.bcp] === i32[record + MethodField.code];
    if (
      isFresh &&
      !this.options.lockstep &&
      nmethod.record &&
      !data.method.isSynchronized &&
      !data.flow.loopHeads.has(0)
    ) {
      stack.popFrame();
      stack.alloc(data.signature.parameterWords);
      i32[address + ThreadField.callee] = record;
    }
  }

  private nmethodAt(data: MethodData, bcp: Address, monitors: number): NMethod {
    const key = bcp || data.method.address;
    let nmethod = this.nmethods.get(key);
    if (!nmethod) {
      nmethod = new NMethod(this.vm.arena, data, bcp, monitors);
      nmethod.tier = this.policy.firstTier(nmethod);
      nmethod.isRefused = !this.allows(data.method) || this.policy.isPointless(nmethod);
      this.nmethods.set(key, nmethod);
    }
    return nmethod;
  }

  private recompile(nmethod: NMethod, request: Request): void {
    const { i32 } = this.vm.arena;
    const { record } = nmethod;
    const field = request === Request.optimize ? NMethodField.credit : NMethodField.tolerance;
    if (i32[record + field] >= 0) return;
    i32[record + field] = nmethod.isRefused ? NEVER : this.policy.grace(field);
    if (nmethod.isRefused) return;
    if (request === Request.optimize) nmethod.tier = 2;
    else if (!this.queue.has(nmethod)) {
      this.log.note(nmethod, 'made not entrant');
      nmethod.recompilations++;
      nmethod.tier = 1;
    }
    this.enqueue(nmethod);
  }

  /** The queue is compiled when one of its members asks a second time. */
  private enqueue(nmethod: NMethod): void {
    const isUrgent = this.queue.has(nmethod) || this.policy.isUrgent(nmethod, this.queue.size);
    this.queue.add(nmethod);
    if (isUrgent) this.flushQueue();
  }

  private flushQueue(): void {
    this.vm.scheduler.safepoint();
    try {
      this.compileQueue();
    } catch (error) {
      if (!(error instanceof Bailout) && this.policy.isStrict) throw error;
      // The module is lost, and later ones would count on what it was to hold.
      this.log.stopped(String(error));
      this.clear();
      this.cache.set(CodeCacheField.threshold, NEVER);
    }
    if (this.cache.bytes <= this.policy.codeCacheBytes) return;
    this.log.cleared();
    this.clear();
  }

  private compileQueue(): void {
    const { vm, cache, policy, options } = this;
    const { i32 } = vm.arena;
    const batch = new Batch(cache, this.helperSlots);
    const environment: Environment = {
      vm,
      isExact: options.lockstep ?? false,
      stressCounter: options.deoptimizeALot ? cache.address + CodeCacheField.stress : 0,
      dataOf: (method) => this.dataOf(method),
      allows: (method) => this.allows(method),
      pendingCallSlot: (signature) => batch.pendingCallSlot(signature),
    };
    for (const nmethod of this.queue) {
      let optimized;
      try {
        optimized = optimize(environment, policy.taskFor(nmethod));
      } catch (error) {
        if (!(error instanceof Bailout) && policy.isStrict) throw error;
        nmethod.isRefused = true;
        this.log.note(nmethod, `COMPILE SKIPPED: ${(error as Error).message}`);
        continue;
      }
      const record = batch.add(nmethod, optimized, i32);
      const size = optimized.compilation.graph.nodeCount;
      i32[record + NMethodField.credit] = nmethod.tier === 1 ? policy.optimizeThreshold : NEVER;
      i32[record + NMethodField.tolerance] = policy.tolerance(nmethod, size);
      if (nmethod.tier === 2 && nmethod.bcp === 0) nmethod.data.compiledSize = size;
      this.log.compiled(batch.members.at(-1)!);
    }
    this.queue.clear();
    if (batch.module.isEmpty) return;

    const { members } = batch;
    let bytes: Uint8Array = batch.module.toBytes();
    bytes =
      options.onModule?.(
        bytes,
        members.map(({ nmethod, code: { name, index } }) => ({
          method: nmethod.data.method,
          name,
          index,
        })),
      ) ?? bytes;
    cache.addModule(
      bytes,
      members.map(({ record }) => record),
    );
    this.runner.catchUp();
    for (const { nmethod, record, compilation } of members) {
      nmethod.install(record);
      for (const klass of compilation.dependencies) {
        this.dependents.set(klass, (this.dependents.get(klass) ?? new Set<NMethod>()).add(nmethod));
      }
    }
  }

  private clear(): void {
    for (const nmethod of this.nmethods.values()) nmethod.discard();
    for (const each of [this.nmethods, this.data, this.queue, this.helperSlots, this.dependents])
      each.clear();
    this.cache.clear();
  }

  private allows(method: Method): boolean {
    return this.options.compileOnly?.(method) ?? true;
  }

  private dataOf(method: Method): MethodData {
    let data = this.data.get(method);
    if (!data) this.data.set(method, (data = new MethodData(method, this.cache.allocate)));
    return data;
  }

  /** Compiled code must have room for the frames that it would leave behind. */
  private growStack({ stack, stackBlock, address }: JavaThread, wanted: number): void {
    if (wanted <= stack.availableWords) return;
    for (let words = wanted; words > stack.availableWords; words >>= 1) {
      if (stackBlock.resize(stack, words)) return;
    }
    const { i32 } = this.vm.arena;
    i32[address + ThreadField.largestStack] = i32[address + StackField.base];
  }

  /** Compiled code keeps no class alive. It goes when one that it names does. */
  private noteUnloading(klass: Klass): void {
    const { i32 } = this.vm.arena;
    for (const nmethod of this.dependents.get(klass) ?? []) nmethod.discard();
    this.dependents.delete(klass);
    if (this.data.size === 0) return;
    this.deadClasses.add(klass);
    for (let each = klass.address; each !== 0; each = i32[each + KlassField.arrayKlass])
      this.deadRecords.add(each);
    if (this.deadClasses.size >= MOST_DEAD_CLASSES) this.forgetDeadClasses();
  }

  private forgetDeadClasses(): void {
    const { deadClasses, deadRecords } = this;
    if (deadClasses.size === 0) return;
    for (const [key, nmethod] of this.nmethods) {
      if (!deadClasses.has(nmethod.data.method.holder)) continue;
      this.nmethods.delete(key);
      this.queue.delete(nmethod);
    }
    for (const [method, data] of this.data) {
      if (deadClasses.has(method.holder)) this.data.delete(method);
      else data.forgetReceivers(deadRecords);
    }
    deadClasses.clear();
    deadRecords.clear();
  }
}
