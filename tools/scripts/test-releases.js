// `npm run test:releases`: runs the tests that depend on the JDK's release, on each release but the
// one that `npm test` takes. Build first. Arguments go to vitest.
import { findJdk, releaseOf } from '@zerospot/node-host';
import { npm } from './setup/commands.js';
import { provideEachJdk } from './setup/jdk.js';

/** These try the packaging, the backends or the tools, and need only some JDK. */
const ON_ANY_RELEASE = [
  'assembler-on-java',
  'checked-classes',
  'class-editing',
  'contract',
  'debug-flags',
  'differential',
  'harness',
  'image-round-trip',
  'install',
  'native-failures',
  'own-backend',
  'packages',
  'report-*',
  'reporter',
  'run-mutants',
  'signature-handlers',
  'switch-*',
];

const tested = releaseOf(findJdk(process.env, { alsoNeeds: ['bin/java', 'bin/javac'] }).version);
const excluded = ON_ANY_RELEASE.map((name) => `--exclude=**/${name}.test.ts`);
for (const [release, home] of await provideEachJdk()) {
  if (release === tested) continue;
  console.log(`\nJDK ${release}, at ${home}`);
  process.env.JAVA_HOME = home;
  npm('run', 'vitest', '--', '--project=whole', ...excluded, ...process.argv.slice(2));
}
