// Writes docs/natives.md from the installed JDK 17. Run `npm run build` first.
//
//   JAVA_HOME=… node tools/scripts/natives-list.js
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Access, parseClassFile } from '@zerospot/classfile';
import { JImage } from '@zerospot/classpath';
import { jdkNatives } from '@zerospot/natives';

export const pagePath = fileURLToPath(new URL('../../docs/natives.md', import.meta.url));

/** Calls of these are linked to adapters, so they need no binding (JVMS §2.9.3). */
function isSignaturePolymorphic(className, { accessFlags }) {
  return /^java\/lang\/invoke\/(Method|Var)Handle$/.test(className) && accessFlags & Access.varargs;
}

/** Each class of java.base that has native methods, with the names of those bound and not. */
export function nativesOf(jdkHome) {
  const bindings = new Set(
    jdkNatives.flatMap(({ className, methods }) =>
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
  return classes.sort((one, other) => (one.name < other.name ? -1 : 1));
}

export function jdkLabel(jdkHome) {
  const release = readFileSync(join(jdkHome, 'release'), 'utf8');
  const [version, system] = ['JAVA_VERSION', 'OS_NAME'].map(
    (key) => new RegExp(`^${key}="(.*)"`, 'm').exec(release)?.[1],
  );
  return `JDK ${version} on ${system}`;
}

export function nativesPage(jdkHome) {
  const classes = nativesOf(jdkHome);
  const [bound, unbound] = ['bound', 'unbound'].map(
    (kind) => classes.flatMap((each) => each[kind]).length,
  );
  const rows = classes.map(({ name, bound, unbound }) => {
    const missing = bound.length === 0 ? 'all' : unbound.map((each) => `\`${each}\``).join(', ');
    return `| \`${name.replaceAll('/', '.')}\` | ${bound.length} of ${bound.length + unbound.length} | ${missing} |`;
  });
  return `# Native methods

zerospot binds ${bound} of the ${bound + unbound} native methods of \`java.base\` in ${jdkLabel(jdkHome)}.
Calling one of the others throws \`UnsatisfiedLinkError\` with its name. A binding may also refuse with
a clear exception, as that of JNI does: see [system.md](system.md).

\`node tools/scripts/natives-list.js\` writes this page, and a test checks that it is current.

<!-- prettier-ignore -->
| Class | Bound | Not bound |
| --- | --- | --- |
${rows.join('\n')}
`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (!process.env.JAVA_HOME) {
    console.error('Name a JDK 17 with JAVA_HOME.');
    process.exit(2);
  }
  writeFileSync(pagePath, nativesPage(process.env.JAVA_HOME));
}
