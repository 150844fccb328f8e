import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import {
  CompareError,
  type Comparison,
  formatVerdict,
  renderReport,
  type Report,
} from '@zerospot/compare';
import { NodeHost } from '@zerospot/node-host';
import { type CommandLine, CommandLineError, debugFlagsOn, LaunchMode } from '../launcher/index.js';
import { compareProgram } from './compare-program.js';

/** The exit status after a divergence: sysexits.h's EX_SOFTWARE. */
const DIVERGED = 70;
const STDERR = 2;
const QUIET_MILLIS = 2000;
const REFRESH_MILLIS = 250;

/** Shows progress in one line of a terminal, but never in the midst of the program's own output. */
class ProgressLine {
  private due = performance.now() + QUIET_MILLIS;
  private isShown = false;
  private isAtLineStart = true;

  show(status: string): void {
    if (!this.isAtLineStart || performance.now() < this.due) return;
    this.due = performance.now() + REFRESH_MILLIS;
    this.isShown = true;
    writeSync(STDERR, `\r${status}\x1b[K`);
  }

  clear(): void {
    if (this.isShown) writeSync(STDERR, '\r\x1b[K');
    this.isShown = false;
  }

  /** A Host that makes way for what the program prints, and for what is typed in answer. */
  sharedWith(host: NodeHost): NodeHost {
    const [write, read, print] = [
      host.write.bind(host),
      host.read.bind(host),
      host.print.bind(host),
    ];
    host.write = (descriptor, bytes, position) => {
      if (descriptor <= STDERR && bytes.length > 0 && host.isTerminal(descriptor)) {
        this.clear();
        this.isAtLineStart = bytes.at(-1) === 0x0a;
      }
      return write(descriptor, bytes, position);
    };
    host.read = (descriptor, length, position) => {
      const bytes = read(descriptor, length, position);
      if (descriptor === 0 && host.isTerminal(0)) {
        this.clear();
        this.isAtLineStart = bytes !== undefined;
      }
      return bytes;
    };
    host.print = (text) => {
      this.clear();
      print(text);
    };
    return host;
  }
}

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
  const { action, flags, compareFilter } = commandLine;
  const path = commandLine.compareReport!;
  const { describeImplementations } = await import('./implementations.js');
  const isSource = action.kind === 'run' && action.mode === LaunchMode.source;
  const words = action.kind === 'run' ? [action.what, ...action.programArguments] : ['The boot'];
  const report: Report = {
    title: words.slice(isSource ? 1 : 0).join(' '),
    ...comparison,
    implementations: await describeImplementations({ useTosCaching: flags.UseTosCaching }),
  };
  const text = path.endsWith('.json') ? `${JSON.stringify(report)}\n` : await renderReport(report);
  writingReport(path, () => writeFileSync(path, text));
  if (compareFilter && comparison.agreement && !comparison.agreement.profile?.window) {
    process.stderr.write(`No method that ran matches ${compareFilter}\n`);
  }
  process.stderr.write(`Report: ${path}\n`);
}

/** `--compare`. Gives the program's exit status, unless the interpreters differ. */
export async function runCompared(commandLine: CommandLine): Promise<number> {
  const { compareReport, compareFilter, flags } = commandLine;
  const [debugFlag] = debugFlagsOn(flags);
  if (debugFlag) {
    throw new CommandLineError(`Error: ${debugFlag} needs a run of its own, without --compare`);
  }
  if (compareFilter !== undefined && compareReport === undefined) {
    throw new CommandLineError('Error: --compare-filter needs --compare-report=FILE');
  }
  // Better to fail now than after a long run.
  if (compareReport) writingReport(compareReport, () => closeSync(openSync(compareReport, 'a')));
  const progress = isatty(STDERR) ? new ProgressLine() : undefined;
  const host = new NodeHost({ handleSignals: true });
  let comparison: Comparison;
  try {
    comparison = await compareProgram(commandLine, {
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
