// Runs the built command on Windows' Node under Wine. It needs wine and micromamba.
//
//   node tools/scripts/on-windows.js -cp classes Main
import { provideJdk } from './setup/jdk.js';
import { onDriveZ, runZerospot, setUp } from './windows/wine.js';

await provideJdk();
setUp();
const env = { JAVA_HOME: onDriveZ(process.env.JAVA_HOME) };
const { status, stdout, stderr } = runZerospot(process.argv.slice(2), { env });
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = status;
