import { expect, test } from 'vitest';
import { drivePath, rootedPath } from '../src/host/drive-letters.js';

test.each([
  ['c:\\Users\\\\é\\', '/C:/Users/é', 'C:/Users/é'],
  ['C:', '/C:', 'C:/'],
  ['/C:/a', '/C:/a', 'C:/a'],
  ['\\\\?\\C:\\a', '/C:/a', 'C:/a'],
  ['\\\\server\\share\\a', '/UNC:/server/share/a', 'UNC:/server/share/a'],
  ['\\\\?\\UNC\\server\\share', '/UNC:/server/share', 'UNC:/server/share'],
  ['..\\a/b', '../a/b', '../a/b'],
  ['a/C:/b', 'a/C:/b', 'a/C:/b'],
  ['\\', '/', '/'],
  ['', '', ''],
])('%j has one root as %j, and is shown as %j', (typed, rooted, shown) => {
  expect([rootedPath(typed), drivePath(rooted), rootedPath(shown)]).toEqual([
    rooted,
    shown,
    rooted,
  ]);
});
