import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';
import type TypeScript from 'typescript';

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

const packages = fileURLToPath(new URL('../../packages', import.meta.url));

/** Cuts each `case Bytecode.name:` out of a source, and each of its functions. */
function cut(ts: typeof TypeScript, file: string, text: string) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const cases: { labels: string[]; own: ReturnType<typeof excerpt> }[] = [];

  function excerpt(nodes: readonly TypeScript.Node[]) {
    const start = nodes[0].getStart(source, true);
    const { line, character } = source.getLineAndCharacterOfPosition(start);
    const indentation = new RegExp(`^ {${character}}`, 'gm');
    const body = text.slice(start, nodes.at(-1)!.end).replace(indentation, '');
    return { file, line: line + 1, text: body };
  }

  function visit(node: TypeScript.Node) {
    ts.forEachChild(node, visit);
    if (!ts.isCaseBlock(node)) return;
    let group: TypeScript.CaseOrDefaultClause[] = [];
    for (const clause of node.clauses) {
      group.push(clause);
      if (clause.statements.length === 0) continue;
      const labels = group.flatMap(
        (each) => /^case Bytecode\.(\w+)/.exec(each.getText())?.[1] ?? [],
      );
      if (labels.length > 0) cases.push({ labels, own: excerpt(group) });
      group = [];
    }
  }
  visit(source);
  const functions = source.statements.filter(ts.isFunctionDeclaration);
  return { cases, functions: functions.map((each) => [each.name!.text, excerpt([each])] as const) };
}

/**
 * Puts into a bundle what an installed product could not read from the sources:
 *
 * - `embedded:switch-cases`, the text of the switch interpreter's cases;
 * - `embedded:page/FILE`, a file of the report's page, bundled, as a string.
 */
export const embedding: Plugin = {
  name: 'embedding',
  setup(build) {
    const namespace = 'embedded';
    // The slash keeps tsup's own plugin from taking a name that ends in `.css`.
    build.onResolve({ filter: /^embedded:/ }, ({ path }) => ({ path: `${path}/`, namespace }));

    build.onLoad({ filter: /:switch-cases/, namespace }, () => {
      const ts = createRequire(import.meta.url)('typescript');
      const folder = join(packages, 'cpp-interpreter/src');
      const cutFile = (file: string) => cut(ts, file, readFileSync(join(folder, file), 'utf8'));
      const continuations = cutFile('continuations.ts').functions;
      const cases = ['bytecode-interpreter.ts', 'rare-arithmetic.ts', 'slow-paths.ts']
        .flatMap((file) => cutFile(file).cases)
        .map(({ labels, own }) => {
          // A continuation goes on only to later ones, so one pass finds all that a case leads to.
          const excerpts = [own];
          for (const [name, excerpt] of continuations)
            if (excerpts.some(({ text }) => text.includes(`return ${name}(`)))
              excerpts.push(excerpt);
          return { labels, excerpts };
        });
      return { contents: JSON.stringify(cases), loader: 'json' };
    });

    build.onLoad({ filter: /:page\//, namespace }, async ({ path }) => {
      const { outputFiles } = await build.esbuild.build({
        entryPoints: [join(packages, 'compare', path.slice('embedded:'.length, -1))],
        bundle: true,
        minifyWhitespace: true,
        write: false,
      });
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  },
};
