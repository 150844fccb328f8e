import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { join } from 'node:path';
import { javaPath, jdkHome, repositoryRoot } from './jdk.js';

export const launcherPath = join(repositoryRoot, 'packages/zerospot/bin/zerospot.js');

/** The launcher options of the interpreters that run on this machine. */
export const backends =
  process.platform === 'linux' && process.arch === 'x64' ? ['-zero', '-template'] : ['-zero'];

export interface LaunchOptions {
  /** Standard input, which is then closed. Empty by default. */
  input?: string | Uint8Array;
  cwd?: string;
  /** Added to the environment. An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  /** Milliseconds until the process is killed and the promise rejected. 100 s by default. */
  timeout?: number;
  /** Gets the process once it has started, to signal it, say. It must then close its input. */
  interact?: (child: ChildProcessWithoutNullStreams) => void;
}

export interface Outcome {
  stdout: string;
  stderr: string;
  /** The exit status as a shell gives it: 128 plus the number of a fatal signal. */
  status: number;
}

/** Runs the built launcher. */
export function runZerospot(args: readonly string[], options?: LaunchOptions): Promise<Outcome> {
  return run(process.execPath, [launcherPath, ...args], options);
}

/** Runs the JDK's own `java`, the reference. */
export function runJava(args: readonly string[], options?: LaunchOptions): Promise<Outcome> {
  return run(javaPath, args, options);
}

/** Runs any program, in a UTF-8 locale and without the user's own Java settings. */
export function run(
  command: string,
  args: readonly string[],
  { input, cwd, env, timeout = 100_000, interact }: LaunchOptions = {},
): Promise<Outcome> {
  const child = spawn(command, args, {
    cwd,
    env: {
      ...process.env,
      JAVA_HOME: jdkHome,
      LC_ALL: 'C.UTF-8',
      CLASSPATH: undefined,
      JDK_JAVA_OPTIONS: undefined,
      JAVA_TOOL_OPTIONS: undefined,
      _JAVA_OPTIONS: undefined,
      ...env,
    },
  });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  child.stdin.on('error', () => {}); // A program need not read its input.
  if (interact) interact(child);
  else child.stdin.end(input);

  return new Promise<Outcome>((resolve, reject) => {
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      const line = [command, ...args].join(' ');
      reject(new Error(`Killed after ${timeout} ms: ${line}\n${stdout}${stderr}`));
    }, timeout);
    child.on('error', (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      resolve({ stdout, stderr, status: code ?? 128 + constants.signals[signal!] });
    });
  });
}
