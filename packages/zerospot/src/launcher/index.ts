export { type Action, type CommandLine, LaunchMode, type OutputStream } from './command-line.js';
export { CommandLineError } from './errors.js';
export { type LauncherFiles, nodeLauncherFiles } from './files.js';
export type { Flags } from './flags.js';
export { parseCommandLine } from './parse.js';
export { debugFlagsOn } from './flags.js';
