import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';
import type TypeScript from 'typescript';

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

const packages = fileURLToPath(new URL('../../packages', import.meta.url));

/** Cuts each `case Bytecode.name:` with its body, and the labels that share it, out of a source. */
function casesOf(ts: typeof TypeScript, file: string, text: string) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const cases: object[] = [];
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
      const start = ts.getLeadingCommentRanges(text, group[0].pos)?.[0].pos ?? group[0].getStart();
      const { line, character } = source.getLineAndCharacterOfPosition(start);
      const body = text.slice(start, clause.end).replace(new RegExp(`^ {${character}}`, 'gm'), '');
      if (labels.length > 0) cases.push({ labels, file, line: line + 1, text: body });
      group = [];
    }
  }
  visit(source);
  return cases;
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
      const ts = createRequire(join(packages, 'any'))('typescript');
      const folder = join(packages, 'cpp-interpreter/src');
      const cases = readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((file) => file.endsWith('.ts'))
        .sort()
        .flatMap((file) => casesOf(ts, file, readFileSync(join(folder, file), 'utf8')));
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
