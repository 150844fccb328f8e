import type { Address } from '@zerospot/arena';
import { InitState, KlassField, MethodField } from '@zerospot/arena/constants';
import { guardOf, type Resolution } from '@zerospot/interpreter';
import { Instruction } from '@zerospot/interpreter/constants';
import type { Universe } from '../oops/universe.js';

// An archived instruction stays `resolve` until the class that it names has been resolved in this run,
// and keeps its guard until that is initialised. Then all that waited for the event change at once.

/** The event of a class's initialisation. Any other is its resolution by code of a source, by number. */
export const INITIALIZED = -1;

/**
 * The instructions that wait for one event. Each class has a chain of these.
 *
 *   | next | event | count | site ... |
 */
enum SiteList {
  next,
  event,
  count,
  sites,
}

enum Site {
  method,
  bcp,
  /** The Bytecode, and A as an Instruction has it. */
  bytecode,
  b,
  guard,
  size,
}

/** Gathers the lists for an archive. */
export class PendingSitesBuilder {
  private readonly byKlass = new Map<Address, Map<number, number[]>>();

  add(
    klass: Address,
    event: number,
    method: Address,
    bcp: Address,
    { bytecode, a, b }: Resolution,
    guard: Address,
  ): void {
    let byEvent = this.byKlass.get(klass);
    if (!byEvent) this.byKlass.set(klass, (byEvent = new Map()));
    let sites = byEvent.get(event);
    if (!sites) byEvent.set(event, (sites = []));
    sites.push(method, bcp, bytecode | (a << Instruction.aShift), b, guard);
  }

  /** Puts the lists in the metadata region, and gives the start of each chain, by Klass id. */
  save({ arena, klasses }: Universe): Int32Array {
    const { i32, metadata } = arena;
    const chains = new Int32Array(klasses.byId.length);
    for (const [klass, byEvent] of this.byKlass) {
      const id = i32[klass + KlassField.id];
      for (const [event, sites] of byEvent) {
        const list = metadata.allocate(SiteList.sites + sites.length);
        i32[list + SiteList.next] = chains[id];
        i32[list + SiteList.event] = event;
        i32[list + SiteList.count] = sites.length / Site.size;
        i32.set(sites, list + SiteList.sites);
        chains[id] = list;
      }
    }
    return chains;
  }
}

export class PendingSites {
  /** The classes whose instructions are left to trap, since one of their constants has failed. */
  readonly excluded = new Set<Address>();

  constructor(
    private readonly vm: Universe,
    private readonly chains: Int32Array,
  ) {}

  /** Completes the instructions that have waited for an event. */
  release(klass: Address, event: number): void {
    const { arena, rewriter } = this.vm;
    const { i32 } = arena;
    const id = i32[klass + KlassField.id];
    let list = id < this.chains.length ? this.chains[id] : 0;
    while (list !== 0 && i32[list + SiteList.event] !== event) list = i32[list + SiteList.next];
    if (list === 0) return;

    const hasExclusions = this.excluded.size > 0;
    const end = list + SiteList.sites + i32[list + SiteList.count] * Site.size;
    i32[list + SiteList.count] = 0;
    for (let site = list + SiteList.sites; site < end; site += Site.size) {
      const method = i32[site + Site.method];
      const bcp = i32[site + Site.bcp];
      let guard = i32[site + Site.guard];
      if (event === INITIALIZED) {
        if (guardOf(arena, method, bcp) === 0) continue;
        guard = 0;
      } else if (hasExclusions && this.excluded.has(i32[method + MethodField.holder])) {
        continue;
      } else if (i32[guard + KlassField.initState] === InitState.initialized) {
        guard = 0;
      }
      const word = i32[site + Site.bytecode];
      const resolution = {
        bytecode: word & 0xff,
        a: word >>> Instruction.aShift,
        b: i32[site + Site.b],
      };
      rewriter.resolve(method, bcp, resolution, guard);
    }
  }
}
