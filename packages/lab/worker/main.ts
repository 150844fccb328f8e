import { FatalError } from '@zerospot/runtime';
import { unpackArchive } from '../common/archive.js';
import type { News, Program, Reply, Request, Services, Settings } from '../common/protocol.js';
import type { Dial } from './dial.js';
import { Javac } from './javac.js';
import { Launch } from './launch.js';
import { Library } from './library.js';
import { Timeline } from './timeline.js';

const tell = (message: News | Reply): void => postMessage(message);

let library: Library;
let javac: Javac | undefined;
let launch: Launch | undefined;
let dial: Dial | undefined;
let timeline: Timeline | undefined;

function begin(program: Program, settings: Settings): Launch {
  timeline?.dispose();
  timeline = dial = undefined;
  return (launch = new Launch(library, program, settings, tell));
}

const services: Services = {
  load: (buffer) => void (library = new Library(unpackArchive(buffer))),

  compile: (source) =>
    (javac ??= new Javac(library)).compile(source).catch((error) => {
      javac = undefined;
      throw error;
    }),

  async run(program, settings) {
    const { host } = begin(program, settings);
    const started = launch!.newVm(host);
    dial = started.dial;
    return started.vm.scheduler.run().finally(() => started.vm.dispose());
  },

  compare: (program, settings) => begin(program, settings).compare(),
  open: async (program, settings) => void (timeline = new Timeline(begin(program, settings))),
  move: (move) => timeline!.move(move),

  async swap(interpreter, index) {
    if (dial) dial.chosen = interpreter;
    return index === undefined ? undefined : timeline?.swap(interpreter, index);
  },

  type: (text) => launch?.host.terminal.type(text),
};

/** What a handler threw says more than where the VM was. */
function explain(error: unknown): string {
  const cause = error instanceof FatalError ? error.cause : error;
  return cause instanceof Error ? cause.message : String(cause);
}

addEventListener('message', async ({ data: { id, name, values } }: MessageEvent<Request>) => {
  try {
    tell({ id, result: await (services[name] as (...values: unknown[]) => unknown)(...values) });
  } catch (error) {
    launch?.host.terminal.flush();
    tell({ id, error: explain(error) });
  }
});
