import type { Fusion } from '@zerospot/interpreter';
import type { MethodKind } from '@zerospot/interpreter/constants';
import { type Host, type Vm, withdrawKinds } from '@zerospot/runtime';
import type { MethodFilter } from './debug/method-filter.js';
import { LastWords } from './hosts/last-words.js';
import { DepartureError, Recording } from './hosts/recording.js';
import { CompiledMethods, differsWithin } from './lockstep/bisection.js';
import { CompareError, runInLockstep } from './lockstep/lockstep.js';
import { narrowDown } from './lockstep/narrowing.js';
import { Pair } from './lockstep/pair.js';
import type { Agreement, Both, Comparison } from './model.js';
import { type OnProgress, Replayer } from './replays.js';

/**
 * Makes a VM on a Host, with its main thread started but not yet run. It is called several times,
 * and must make the same VM each time, one that keeps all its threads on the VM thread.
 * If it has a compiler, that must keep in lockstep, and compile or inline only what `mayCompile` picks.
 */
export type VmFactory = (host: Host, mayCompile: MethodFilter) => Vm | Promise<Vm>;

/** What to compare. */
export interface CompareOptions {
  /** Where the program's effects happen, once. It is disposed of when the program has ended. */
  readonly host: Host;
  /** VMs that differ only in their interpreters. The first leads, and counts unless it is simulated: make it the faster. */
  readonly vms: Both<VmFactory>;
  /** What tells the two apart, if their interpreters have the same name. */
  readonly labels?: Both<string>;
  /** Asks for a profile, whose window opens at the first call of a method that this picks. */
  readonly profileFrom?: MethodFilter;
  /** For the profile's window: the fused forms of the template interpreter, and of the switch. */
  readonly fusions?: Both<readonly Fusion[]>;
  /** Told often what is going on, in a few words. */
  readonly onProgress?: (status: string) => void;
}

const round = (millis: number): number => Math.round(millis * 1000) / 1000;

/** Every time is shown under this name, so a simulated one is never taken for the CPU's. */
const nameOf = ({ interpreter: { name, isSimulated } }: Vm): string =>
  isSimulated ? `${name} (simulated)` : name;

function distinctNames(names: Both<string>, labels: Both<string> | undefined): Both<string> {
  if (names[0] !== names[1]) return names;
  const [first, second] = labels && labels[0] !== labels[1] ? labels : ['first', 'second'];
  return [`${names[0]} (${first})`, `${names[1]} (${second})`];
}

/** Replays a recording on which both agree, to count and to time it. */
async function measure(
  { vms, profileFrom, fusions, onProgress }: CompareOptions,
  names: Both<string>,
  recording: Recording,
  replayer: Replayer,
  declinedKinds: ReadonlySet<MethodKind>,
  counter: number,
): Promise<Omit<Agreement, 'exitStatus'>> {
  async function replay<Result>(
    side: number,
    activity: 'counting' | 'timing',
    run: (vm: Vm, onProgress: OnProgress) => Result,
  ): Promise<Result> {
    const vm = await vms[side](recording.replay(), () => true);
    try {
      withdrawKinds(vm, declinedKinds);
      const status = `${activity} on ${names[side]}`;
      return run(vm, (fraction) => onProgress?.(`${status}: ${Math.floor(100 * fraction)}%`));
    } catch (error) {
      if (!(error instanceof DepartureError)) throw error;
      throw new CompareError(`a replay on ${names[side]} went astray: ${error.message}`);
    } finally {
      vm.dispose();
    }
  }
  const timeBoth = async <Result>(
    run: (vm: Vm, onProgress: OnProgress) => Result,
  ): Promise<Both<Result>> => [await replay(0, 'timing', run), await replay(1, 'timing', run)];

  const profile =
    profileFrom &&
    (await replay(counter, 'counting', (vm, on) => replayer.profile(vm, on, profileFrom, fusions)));
  const counts =
    profile?.counts ?? (await replay(counter, 'counting', (vm, on) => replayer.count(vm, on)));
  const times = await timeBoth((vm, on) => replayer.time(vm, on));
  const timeline = counts.map((bytecodes, point) => ({
    bytecodes,
    millis: [round(times[0][point]), round(times[1][point])] as const,
  }));
  return {
    ...timeline.at(-1)!,
    profile: profile && {
      ...profile.histograms,
      timeline,
      interpreterShares: await timeBoth((vm, on) => replayer.interpreterShare(vm, on)),
      window: profile.window,
    },
  };
}

/**
 * Runs a program on two interpreters in lockstep. If they agree, it counts and times the run by
 * replaying it. If not, it stops the program and finds the first bytecode that made a difference.
 * @throws CompareError if the run is too long to record, or does not replay.
 */
export async function compare(options: CompareOptions): Promise<Comparison> {
  const { host, vms, onProgress } = options;
  const recording = new Recording();
  const compiled = new CompiledMethods();
  const lastWords = new LastWords();
  async function withPair<Result>(
    use: (pair: Pair) => Result | Promise<Result>,
    leaderHost: Host = recording.replay(),
  ): Promise<Result> {
    const leader = await vms[0](leaderHost, compiled.mayCompile);
    let follower: Vm | undefined;
    try {
      follower = await vms[1](recording.replay(), compiled.mayCompile);
      return await use(new Pair([leader, follower]));
    } finally {
      follower?.dispose();
      leader.dispose();
    }
  }

  const run = await withPair(
    async (pair) => {
      const { leader, follower } = pair;
      const result = await runInLockstep(pair, host, recording, () =>
        onProgress?.(`in lockstep: ${pair.traps.toLocaleString('en')} traps agree`),
      );
      return {
        result,
        end: { traps: pair.traps, ticks: leader.ticks },
        slices: leader.slices,
        declinedKinds: leader.vm.declinedKinds,
        counter: leader.vm.interpreter.isSimulated ? 1 : 0,
        exitStatus: leader.vm.exitStatus!,
        interpreters: distinctNames([nameOf(leader.vm), nameOf(follower.vm)], options.labels),
        divergence: result.addresses && pair.describe('trap', result.addresses),
      };
    },
    recording.record(lastWords.listenTo(host)),
  );

  const { result, end, interpreters, exitStatus } = run;
  const figures = { interpreters, traps: end.traps, memoryChecks: result.checkpoints.length - 1 };
  if (run.divergence) {
    onProgress?.('the interpreters differ: looking for the bytecode');
    const culprits = await compiled.findCulprits(() =>
      withPair((pair) => differsWithin(pair, end.traps)),
    );
    if (culprits.length > 0) {
      return {
        ...figures,
        divergence: { ...run.divergence, precision: 'method', compiled: culprits },
      };
    }
    return { ...figures, divergence: (await narrowDown(withPair, result, end)) ?? run.divergence };
  }
  const replayer = new Replayer(run.slices);
  const measured = await measure(
    options,
    interpreters,
    recording,
    replayer,
    run.declinedKinds,
    run.counter,
  );
  return { ...figures, agreement: { exitStatus, uncaught: lastWords.uncaught, ...measured } };
}
