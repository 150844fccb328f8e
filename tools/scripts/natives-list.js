// Writes docs/natives.md from a JDK of each release. Run `npm run build` first.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Access, parseClassFile } from '@zerospot/classfile';
import { JImage } from '@zerospot/classpath';
import { jdkLibraries } from '@zerospot/natives';
import { provideEachJdk } from './setup/jdk.js';

export const pagePath = fileURLToPath(new URL('../../docs/natives.md', import.meta.url));

/** Calls of these are linked to adapters, so they need no binding (JVMS §2.9.3). */
function isSignaturePolymorphic(className, { accessFlags }) {
  return /^java\/lang\/invoke\/(Method|Var)Handle$/.test(className) && accessFlags & Access.varargs;
}

/** Each class of java.base that has native methods, with the names of those bound and not. */
export function nativesOf(jdkHome, release) {
  const bindings = new Set(
    jdkLibraries
      .get(release)
      .natives.flatMap(({ className, methods }) =>
        Object.keys(methods).map((key) => `${className}.${key}`),
      ),
  );
  const image = JImage.open(join(jdkHome, 'lib/modules'));
  const classes = [];
  for (const { module, path } of image.resources()) {
    if (module !== 'java.base' || !path.endsWith('.class')) continue;
    const { name, methods } = parseClassFile(image.find(module, path));
    const [bound, unbound] = [[], []];
    for (const method of methods.filter(({ accessFlags }) => accessFlags & Access.native)) {
      const isBound =
        bindings.has(`${name}.${method.name}${method.descriptor}`) ||
        isSignaturePolymorphic(name, method);
      (isBound ? bound : unbound).push(method.name);
    }
    if (bound.length + unbound.length > 0) classes.push({ name, bound, unbound });
  }
  image.close();
  return classes;
}

export function jdkLabel(jdkHome) {
  const release = readFileSync(join(jdkHome, 'release'), 'utf8');
  const [version, system] = ['JAVA_VERSION', 'OS_NAME'].map(
    (key) => new RegExp(`^${key}="(.*)"`, 'm').exec(release)?.[1],
  );
  return `JDK ${version} on ${system}`;
}

/** What the page says of a class in one release. */
export function cellOf({ bound, unbound }) {
  const count = `${bound.length} of ${bound.length + unbound.length}`;
  const missing = unbound.map((each) => `\`${each}\``).join(', ');
  return bound.length > 0 && missing ? `${count}; not ${missing}` : count;
}

function nativesPage(homes) {
  const columns = [...homes].map(([release, home]) => nativesOf(home, release));
  const names = [...new Set(columns.flat().map(({ name }) => name))].sort();
  const row = (...cells) => `| ${cells.join(' | ')} |`;
  const totals = columns.map((classes) => {
    const [bound, unbound] = ['bound', 'unbound'].map(
      (kind) => classes.flatMap((each) => each[kind]).length,
    );
    return `**${bound} of ${bound + unbound}**`;
  });
  const rows = names.map((name) => {
    const entries = columns.map((classes) => classes.find((each) => each.name === name));
    return row(
      `\`${name.replaceAll('/', '.')}\``,
      ...entries.map((each) => (each ? cellOf(each) : '')),
    );
  });
  return `# Native methods

The table says how many of the native methods of \`java.base\` zerospot binds in each release. Calling one
of the others throws \`UnsatisfiedLinkError\` with its name. A binding may also refuse with a clear
exception where the Host lacks something: see [system.md](system.md).

\`node tools/scripts/natives-list.js\` writes this page, and a test checks that it is current.

<!-- prettier-ignore -->
${row('Class', ...[...homes.values()].map(jdkLabel))}
${row(...Array(homes.size + 1).fill('---'))}
${row('All', ...totals)}
${rows.join('\n')}
`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(pagePath, nativesPage(await provideEachJdk()));
}
