import { memorySource } from '@zerospot/classpath';
import { portableInflaters } from '@zerospot/natives';
import { type Host, type HostEvent, type Platform, refusing, unsupported } from '@zerospot/runtime';
import { IMAGE_PATH, JAVA_HOME, type Library } from '../library.js';
import { FileTree, HOME, nanosNow, USER_ID } from './file-tree.js';
import { MemoryFiles } from './memory-files.js';
import { memoryPaths } from './memory-paths.js';
import type { Terminal } from './terminal.js';

const USER_NAME = 'lab';
const NO_EVENTS: readonly HostEvent[] = [];
/** A browser takes 4 ms over a turn of the event loop, so a busy VM gives it one only this often. */
const TURN_MILLIS = 60;
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** A Host that reaches nothing outside: its files are in memory, and begin as those of a Library. */
export class MemoryHost implements Host {
  readonly tree = new FileTree();
  readonly files: MemoryFiles;
  readonly paths: Host['paths'];
  readonly locks: Host['locks'] = refusing('file locks');
  readonly attributes: Host['attributes'] = refusing('extended attributes');
  readonly watches: Host['watches'] = refusing('watching directories');
  readonly mappings: Host['mappings'] = refusing('mapped files');
  readonly processes: Host['processes'] = refusing('processes');
  readonly network: Host['network'] = refusing('the network');
  readonly selectors: Host['selectors'] = refusing('selectors');
  readonly names: Host['names'] = refusing('looking up names');
  readonly inflaters: Host['inflaters'] = portableInflaters();

  readonly signals: Host['signals'] = {
    setAction: () => undefined,
    wasIgnored: () => false,
    raise() {
      throw unsupported('signals');
    },
  };

  readonly accounts: Host['accounts'] = {
    nameOf: (_kind, id) => (id === USER_ID ? USER_NAME : undefined),
    idOf: (_kind, name) => (name === USER_NAME ? USER_ID : undefined),
  };

  readonly locales: Host['locales'] = {
    encodingOf: (locale) => (locale === 'C.UTF-8' ? 'UTF-8' : undefined),
    convert: () => undefined,
    utcOffset: () => -60 * new Date().getTimezoneOffset(),
  };

  private readonly events: HostEvent[] = [];
  private lastTurn = 0;
  private isWoken = false;
  private endWait: (() => void) | undefined;

  constructor(
    library: Library,
    readonly terminal: Terminal,
  ) {
    const { tree } = this;
    this.files = new MemoryFiles(tree, terminal);
    this.paths = memoryPaths(tree, this.files);
    for (const path of [HOME, '/tmp']) tree.makeDirectories(path);
    for (const [path, bytes] of library.archive) {
      if (path.startsWith(JAVA_HOME))
        tree.provide(path, path === IMAGE_PATH ? library.imageFile : memorySource(bytes));
    }
    terminal.onReady = (channel) => {
      this.events.push({ kind: 'ready', channel });
      this.wake();
    };
  }

  monotonicNanos(): bigint {
    return BigInt(Math.round(performance.now() * 1e6));
  }

  epochNanos(): bigint {
    return nanosNow();
  }

  availableProcessors(): number {
    return 1;
  }

  platform(): Platform {
    return {
      osName: 'Linux',
      osVersion: '0',
      architecture: 'amd64',
      processId: 1,
      userIds: [USER_ID, USER_ID],
      groupIds: [USER_ID, USER_ID],
      supplementaryGroups: [],
      userName: USER_NAME,
      userHome: HOME,
      workingDirectory: HOME,
    };
  }

  environment(): readonly string[] {
    return [
      'LANG=C.UTF-8',
      `HOME=${HOME}`,
      `TZ=${Intl.DateTimeFormat().resolvedOptions().timeZone}`,
    ];
  }

  hostName(): string {
    return 'localhost';
  }

  takeEvents(): readonly HostEvent[] {
    return this.events.length > 0 ? this.events.splice(0) : NO_EVENTS;
  }

  /** The only job is `sync`. */
  outcome<Result>(): { result: Result } {
    return { result: undefined as Result };
  }

  async wait(wanted: number): Promise<void> {
    const millis = this.isWoken ? 0 : wanted;
    this.isWoken = false;
    if (millis === 0 && performance.now() - this.lastTurn < TURN_MILLIS) return;
    this.terminal.flush();
    if (millis > 0) this.terminal.prompt();
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => {
      this.endWait = resolve;
      if (millis !== Infinity) timer = setTimeout(resolve, Math.min(millis, LONGEST_TIMEOUT));
    });
    clearTimeout(timer);
    this.endWait = undefined;
    this.lastTurn = performance.now();
  }

  wake(): void {
    if (this.endWait) this.endWait();
    else this.isWoken = true;
  }

  setKeepAlive(): void {}

  log(text: string): void {
    this.terminal.print('vm', text);
  }

  print(text: string): void {
    this.log(text);
  }

  dispose(): void {
    this.terminal.flush();
  }
}
