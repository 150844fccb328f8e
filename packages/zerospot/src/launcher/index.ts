export { type Action, type CommandLine, LaunchMode, type OutputStream } from './command-line.js';
export { CommandLineError } from './errors.js';
export { type LauncherFiles, nodeLauncherFiles } from './files.js';
export { debugFlagsOn } from './flags.js';
export { parseCommandLine, parseJavaOptions } from './parse.js';
export { parseSize } from './sizes.js';
