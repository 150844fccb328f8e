import { readFileSync } from 'node:fs';
import { basename, delimiter, posix } from 'node:path';
import { ClassPath, isUnreadable } from '@zerospot/classpath';
import type { Listing } from '@zerospot/compare';
import { type CommandLine, LaunchMode } from '../launcher/index.js';

/** Where sources lie by custom, from the working directory. */
const USUAL_ROOTS = ['.', 'src', 'src/main/java', 'src/test/java'];

/** A class file may name any file as its source, and a report is passed on. */
const isSourceName = (path: string): boolean =>
  /\.(java|kt|scala|groovy|clj)$/.test(path) && !/(^|[/\\])\.\./.test(path);

/** The text of the files that some methods were compiled from, as far as they can be found. */
export function findSources(
  { action, compareSources, vm }: CommandLine,
  listings: readonly Listing[],
): Record<string, string> {
  const isSource = action.kind === 'run' && action.mode === LaunchMode.source;
  const launched = isSource ? action.programArguments[0] : undefined;
  const classPath = vm.properties?.get('java.class.path')?.split(delimiter) ?? [];
  const roots = new ClassPath(compareSources ?? [...classPath, ...USUAL_ROOTS], {
    ignoresBrokenJars: true,
  });
  const sources = new Map<string, string>();
  for (const path of new Set(listings.flatMap(({ sourcePath }) => sourcePath ?? []))) {
    if (!isSourceName(path)) continue;
    try {
      const isLaunched = launched !== undefined && basename(launched) === posix.basename(path);
      const bytes = isLaunched ? readFileSync(launched) : roots.find(path)?.bytes;
      if (bytes) sources.set(path, new TextDecoder().decode(bytes));
    } catch (error) {
      // The page says that it has no source.
      if (!isUnreadable(error)) throw error;
    }
  }
  roots.close();
  return Object.fromEntries(sources);
}
