// `npm start`: installs what is missing, builds, and runs an example on both interpreters.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { npm, root, run } from './setup/commands.js';
import { installDependencies } from './setup/dependencies.js';
import { provideJdk } from './setup/jdk.js';

const OUTPUT = 'tools/examples/out';
const REPORT = `${OUTPUT}/report.html`;

function zerospot(purpose, ...args) {
  console.log(`\n# ${purpose}\n$ npx zerospot ${args.join(' ')}`);
  run(process.execPath, 'packages/zerospot/bin/zerospot.js', ...args);
}

installDependencies();
npm('run', '--silent', 'prepare');
await provideJdk();
mkdirSync(join(root, OUTPUT), { recursive: true });

const javac = ['-m', 'jdk.compiler/com.sun.tools.javac.Main', '-g', '-d', OUTPUT];
const example = ['-cp', OUTPUT, 'Tour'];
zerospot("The JDK's javac, itself running on zerospot", ...javac, 'tools/examples/Tour.java');
zerospot('The switch interpreter', '-zero', ...example);
zerospot('The template interpreter', '-template', ...example);
zerospot('Both in lockstep', '--compare', `--compare-report=${REPORT}`, ...example);
console.log(`\nOpen the report in a browser: ${join(root, REPORT)}`);
