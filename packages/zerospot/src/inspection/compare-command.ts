import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import {
  type Both,
  CompareError,
  type Comparison,
  formatVerdict,
  ProgressLine,
  renderReport,
  type Report,
} from '@zerospot/compare';
import { isBuiltIn, type NodeHost } from '@zerospot/node-host';
import { type CommandLine, CommandLineError, debugFlagsOn, LaunchMode } from '../launcher/index.js';
import { compareProgram } from './compare-program.js';
import { findSources } from './sources.js';

/** The exit status after a divergence: sysexits.h's EX_SOFTWARE. */
const DIVERGED = 70;
const STDERR = 2;

/** Does `write`, and turns its failure into a message that names the report. */
function writingReport(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const reason = (error as Error).message;
    throw new CommandLineError(`Error: cannot write the report ${path}: ${reason}`);
  }
}

async function writeReport(commandLine: CommandLine, comparison: Comparison): Promise<void> {
  const { action, vm, compareFilter } = commandLine;
  const path = commandLine.compareReport!;
  const { describeImplementations } = await import('./implementations.js');
  const isSource = action.kind === 'run' && action.mode === LaunchMode.source;
  const words = action.kind === 'run' ? [action.what, ...action.programArguments] : ['The boot'];
  const window = comparison.agreement?.profile?.window;
  const sequences = new Set(window?.steps.flatMap(({ fused }) => fused[0]?.name ?? []));
  const report: Report = {
    title: words.slice(isSource ? 1 : 0).join(' '),
    filter: compareFilter,
    ...comparison,
    ...(await describeImplementations(vm.backendOptions ?? {}, sequences)),
    sources: findSources(commandLine, window?.listings ?? []),
  };
  const text = path.endsWith('.json') ? `${JSON.stringify(report)}\n` : await renderReport(report);
  writingReport(path, () => writeFileSync(path, text));
  if (compareFilter && comparison.agreement && !window) {
    process.stderr.write(`No method that ran matches ${compareFilter}\n`);
  }
  process.stderr.write(`Report: ${path}\n`);
}

/** With no sides given, a `--backend` from outside is held against the switch, and `-shark` against its interpreter. */
function sidesOf({ compareSides, mode, vm: { interpreter } }: CommandLine): Both<string> {
  if (!compareSides && mode && mode !== 'int') return [String(interpreter ?? 'template'), 'shark'];
  if (isBuiltIn(interpreter)) return compareSides ?? ['template', 'zero'];
  if (!compareSides) return ['zero', String(interpreter)];
  throw new CommandLineError('Error: --compare=A,B names both backends, so leave out --backend');
}

/** `--compare`. Gives the program's exit status, unless the interpreters differ. */
export async function runCompared(commandLine: CommandLine, host: NodeHost): Promise<number> {
  const { compareReport, compareFilter, flags } = commandLine;
  const [debugFlag] = debugFlagsOn(flags);
  if (debugFlag) {
    throw new CommandLineError(`Error: ${debugFlag} needs a run of its own, without --compare`);
  }
  if (compareFilter !== undefined && compareReport === undefined) {
    throw new CommandLineError('Error: --compare-filter needs --compare-report=FILE');
  }
  if (commandLine.compareSources !== undefined && compareReport === undefined) {
    throw new CommandLineError('Error: --compare-sources needs --compare-report=FILE');
  }
  const sides = sidesOf(commandLine);
  // Better to fail now than after a long run.
  if (compareReport) writingReport(compareReport, () => closeSync(openSync(compareReport, 'a')));
  const progress = isatty(STDERR) ? new ProgressLine((text) => writeSync(STDERR, text)) : undefined;
  let comparison: Comparison;
  try {
    comparison = await compareProgram(commandLine, sides, {
      host: progress?.sharedWith(host) ?? host,
      onProgress: progress && ((status) => progress.show(status)),
    });
  } catch (error) {
    throw error instanceof CompareError ? new CommandLineError(`Error: ${error.message}`) : error;
  } finally {
    progress?.clear();
  }
  process.stderr.write(formatVerdict(comparison));
  if (compareReport) await writeReport(commandLine, comparison);
  return comparison.agreement?.exitStatus ?? DIVERGED;
}
