// `npm test`: installs what is missing, builds and runs the tests. Arguments go to vitest.
import { npm } from './setup/commands.js';
import { installDependencies } from './setup/dependencies.js';
import { provideJdk } from './setup/jdk.js';

installDependencies();
// The tests compile with the JDK's javac, and take its java as the reference.
await provideJdk(['bin/java', 'bin/javac']);
npm('run', 'build');
npm('run', 'vitest', '--', ...process.argv.slice(2));
