import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';
import type TypeScript from 'typescript';

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

const packages = fileURLToPath(new URL('../../packages', import.meta.url));

/** Cuts each `case Bytecode.name:` out of a source, with the code that its breaks lead to. */
function casesOf(ts: typeof TypeScript, file: string, text: string) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const cases: object[] = [];

  function excerpt(nodes: readonly TypeScript.Node[], heading = '') {
    const start = ts.getLeadingCommentRanges(text, nodes[0].pos)?.[0].pos ?? nodes[0].getStart();
    const { line, character } = source.getLineAndCharacterOfPosition(start);
    const indentation = new RegExp(`^ {${character}}`, 'gm');
    const body = text.slice(start, nodes.at(-1)!.end).replace(indentation, '');
    return { file, line: line + 1, text: heading + body };
  }

  /** What runs after each labelled block around `node` that `body` leaves, or then falls out of. */
  function tails(node: TypeScript.Node, body: string, isFallenInto = false): object[] {
    const block = ts.findAncestor(node.parent, ts.isLabeledStatement);
    if (!block || !ts.isBlock(block.parent)) return [];
    const after = block.parent.statements.slice(block.parent.statements.indexOf(block) + 1);
    const isReached = isFallenInto || body.includes(`break ${block.label.text};`);
    if (!isReached || after.length === 0) return tails(block, body);
    const tail = excerpt(after, `// After the block "${block.label.text}"\n`);
    const fallsOut = !/^(break|continue|return)\b/.test(after.at(-1)!.getText());
    return [tail, ...tails(block, body + tail.text, fallsOut)];
  }

  function visit(node: TypeScript.Node) {
    ts.forEachChild(node, visit);
    if (!ts.isCaseBlock(node)) return;
    let group: TypeScript.CaseOrDefaultClause[] = [];
    for (const clause of node.clauses) {
      group.push(clause);
      if (clause.statements.length === 0) continue;
      const labels = group.flatMap(
        (each) => /^case (?:Bytecode|Fused)\.(\w+)/.exec(each.getText())?.[1] ?? [],
      );
      const own = excerpt(group);
      if (labels.length > 0) cases.push({ labels, excerpts: [own, ...tails(node, own.text)] });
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
      const ts = createRequire(import.meta.url)('typescript');
      const folder = join(packages, 'cpp-interpreter/src');
      const cases = readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((file) => file.endsWith('.ts') && !file.includes('warm-up'))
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
