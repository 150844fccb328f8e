import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** Each project's tag, from the top down. Imports point down this list. */
const layers = [
  'tools',
  'launcher',
  'node-host',
  'arbitraries',
  'compare',
  'harness',
  'shark',
  'natives',
  'runtime',
  'cpp-interpreter',
  'template-interpreter',
  'interpreter',
  'gc',
  'zero-stack',
  'arena',
  'x86-assembler',
  'verifier',
  'classpath',
  'classfile',
];
const backends = ['cpp-interpreter', 'template-interpreter'];
const choosesBackend = ['tools', 'launcher', 'node-host'];

const depConstraints = layers.map((sourceTag, index) => ({
  sourceTag,
  onlyDependOnLibsWithTags: layers
    .slice(index + 1)
    .filter((tag) => choosesBackend.includes(sourceTag) || !backends.includes(tag)),
}));

const portable = [
  'classfile',
  'arena',
  'zero-stack',
  'interpreter',
  'cpp-interpreter',
  'runtime',
  'shark',
  'harness',
];

/** The folders of the runtime, from the top down. Above them all lie the files at its root. */
const runtimeLayers = [
  'snapshot',
  'scheduling',
  'traps',
  'classes',
  'memory',
  'threads',
  'oops',
  'utilities',
  'host',
];

export default defineConfig(
  { ignores: ['**/dist', '.nx', 'api'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: {
      globals: { console: false, process: false, performance: false, URL: false, Buffer: false },
    },
  },
  {
    files: ['packages/zerospot/bin/*.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['packages/*/src/**/*.ts'],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        { depConstraints, checkDynamicDependenciesExceptions: ['@zerospot/*'] },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  },
  {
    // Imports of types may form cycles, since they are gone when the code runs.
    files: ['packages/*/{src,page,worker}/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts'] } })],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
  {
    files: ['**/*.cts'],
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: portable.map((name) => `packages/${name}/src/**/*.ts`),
    rules: {
      'no-restricted-imports': ['error', { patterns: ['node:*'] }],
      'no-restricted-globals': ['error', 'Buffer', 'process'],
    },
  },
  runtimeLayers.map((folder, index) => {
    const above = runtimeLayers.slice(0, index).map((each) => `../${each}/*`);
    const group = ['node:*', '../*.js', ...above];
    return {
      files: [`packages/runtime/src/${folder}/*.ts`],
      rules: { 'no-restricted-imports': ['error', { patterns: [{ group }] }] },
    };
  }),
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      // Layouts name offsets, and two records may well use the same one.
      '@typescript-eslint/no-duplicate-enum-values': 'off',
    },
  },
);
