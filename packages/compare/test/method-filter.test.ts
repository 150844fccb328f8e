import { expect, test } from 'vitest';
import { methodFilter } from '../src/debug/method-filter.js';

const get = {
  holder: { externalName: 'java.util.Map$Entry' },
  name: 'get',
  descriptor: '(Ljava/lang/Object;)I',
};

test.each([
  '*',
  'get',
  'Map$Entry',
  'Map$Entry.get',
  'java/util/Map$Entry::g*',
  'java.util.*',
  'put, get',
  'get(Ljava/lang/Object;)I',
  'get(*',
])('%s matches', (pattern) => expect(methodFilter(pattern)(get)).toBe(true));

test.each([
  'et',
  'ge',
  'Entry.get',
  'Map',
  'java.lang.*',
  'java.lang.*,put(I)V',
  'get(I)I',
  'g.t',
  '[',
  '',
])('%s does not', (pattern) => expect(methodFilter(pattern)(get)).toBe(false));
