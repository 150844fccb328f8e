import { basename } from 'node:path';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that take longest, in that order. */
const LONGEST = [
  'conformance',
  'packages',
  'install',
  'snapshot',
  'contract',
  'compare',
  'launcher',
];

/**
 * Starts the longest files first and the unit tests last, so that no core idles at the end. With no
 * earlier run to go by, vitest would take a file's size for its length.
 */
export default class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId, project }: TestSpecification): number => {
      if (project.name === 'unit') return LONGEST.length + 1;
      const index = LONGEST.indexOf(basename(moduleId, '.test.ts'));
      return index < 0 ? LONGEST.length : index;
    };
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}
