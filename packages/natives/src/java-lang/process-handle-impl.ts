import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { type Host, natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { Environment, platformString } from '../system/environment.js';
import { orUndefined, succeeds, withIoException } from '../system/errors.js';
import { setFields } from '../system/fields.js';
import { readSystemFile } from '../system/files.js';
import { awaitJob } from '../system/jobs.js';
import { ChildExits } from './process-impl.js';

const NOT_A_CHILD = -2;
const SIGKILL = 9;
const SIGTERM = 15;
/** `/proc` counts in hundredths of a second. */
const MILLIS_PER_TICK = 10n;

/** Places in `/proc/PID/stat`, counted from after the command's name. */
const enum Column {
  parent = 1,
  userTicks = 11,
  systemTicks = 12,
  startTicks = 19,
}

interface ProcessStatus {
  readonly id: bigint;
  readonly parent: bigint;
  readonly startMillis: bigint;
  readonly cpuMillis: bigint;
}

/** Read once, since start times identify processes and the kernel's figure drifts. */
class BootTime {
  readonly millis: bigint;

  constructor({ host }: Vm) {
    this.millis =
      BigInt(/^btime (\d+)/m.exec(readSystemFile(host, '/proc/stat') ?? '')?.[1] ?? 0) * 1000n;
  }
}

function statusOf(vm: Vm, id: bigint): ProcessStatus | undefined {
  const text = readSystemFile(vm.host, `/proc/${id}/stat`);
  if (!text) return undefined;
  const columns = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const millis = (column: Column): bigint => BigInt(columns[column]) * MILLIS_PER_TICK;
  return {
    id,
    parent: BigInt(columns[Column.parent]),
    startMillis: vm.attachment(BootTime).millis + millis(Column.startTicks),
    cpuMillis: millis(Column.userTicks) + millis(Column.systemTicks),
  };
}

/** The process, unless its id has since gone to another. A start time of 0 is any. */
function identify(vm: Vm, id: bigint, startMillis: bigint): ProcessStatus | undefined {
  const status = statusOf(vm, id);
  return startMillis === 0n || status?.startMillis === startMillis ? status : undefined;
}

function allProcessIds(host: Host): bigint[] {
  return (orUndefined(() => host.paths.list('/proc')) ?? [])
    .filter((name) => /^\d+$/.test(name))
    .map(BigInt);
}

/** Stores as many as fit, if there is an array. */
function storeLongs(vm: Vm, array: Ref, values: readonly bigint[]): void {
  if (array !== 0)
    vm.arena.i64.set(values.slice(0, vm.objects.length(array)), (array + ArrayField.elements) / 2);
}

export const processHandleNatives = natives('java/lang/ProcessHandleImpl', {
  'initNative()V': nothingToDo,
  'getCurrentPid0()J': ({ vm }) => BigInt(vm.host.platform().processId),
  'isAlive0(J)J': ({ vm }, id: bigint) =>
    // Where there is no /proc, the start time is unknown, which is 0.
    statusOf(vm, id)?.startMillis ??
    (id > 0n && id < 2n ** 31n && succeeds(() => vm.host.processes.kill(Number(id), 0)) ? 0n : -1n),
  'parent0(JJ)J': ({ vm }, id: bigint, startMillis: bigint) =>
    identify(vm, id, startMillis)?.parent ?? -1n,

  *'waitForProcessExit0(JZ)I'(thread, id: bigint) {
    const { byProcessId } = thread.vm.attachment(ChildExits);
    const exit = byProcessId.get(Number(id));
    if (exit === undefined) return NOT_A_CHILD;
    byProcessId.delete(Number(id));
    return yield* withIoException(awaitJob(thread, exit));
  },

  'destroy0(JJZ)Z': ({ vm }, id: bigint, startMillis: bigint, isForced: boolean) =>
    (startMillis === 0n || identify(vm, id, startMillis) !== undefined) &&
    succeeds(() => vm.host.processes.kill(Number(id), isForced ? SIGKILL : SIGTERM)),

  // The children of a process, or for 0 all processes. Java asks again if its arrays were too short.
  'getProcessPids0(J[J[J[J)I': ({ vm }, parent: bigint, ids: Ref, parents: Ref, starts: Ref) => {
    const found = allProcessIds(vm.host)
      .flatMap((id) => statusOf(vm, id) ?? [])
      .filter((status) => parent === 0n || status.parent === parent);
    storeLongs(
      vm,
      ids,
      found.map((status) => status.id),
    );
    storeLongs(
      vm,
      parents,
      found.map((status) => status.parent),
    );
    storeLongs(
      vm,
      starts,
      found.map((status) => status.startMillis),
    );
    return found.length;
  },
});

export const processInfoNatives = natives('java/lang/ProcessHandleImpl$Info', {
  'initIDs()V': nothingToDo,

  'info0(J)V': ({ vm }, self: Ref, id: bigint) => {
    const { host, strings } = vm;
    const status = statusOf(vm, id);
    if (status === undefined) return;
    const environment = vm.attachment(Environment);
    const folder = `/proc/${id}`;
    const [name, ...words] = environment
      .decode(readSystemFile(host, `${folder}/cmdline`) ?? '')
      .split('\0')
      .slice(0, -1);
    const command =
      orUndefined(() => environment.decode(host.paths.readLink(`${folder}/exe`))) ?? name;
    const user = orUndefined(() => host.accounts.nameOf('user', host.paths.status(folder).user));
    setFields(vm, self, {
      startTime: status.startMillis,
      totalTime: status.cpuMillis * 1_000_000n,
      user: user === undefined ? 0 : platformString(vm, user),
      command: strings.createOrNull(command),
      commandLine: strings.createOrNull(command && [command, ...words].join(' ')),
      arguments: words.length === 0 ? 0 : strings.createArray(words),
    });
  },
});
