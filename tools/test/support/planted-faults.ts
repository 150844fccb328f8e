import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build, type Options } from 'tsup';
import {
  buildLoop,
  dispatchLoop,
  readLoop,
  wrapLoop,
} from '../../../packages/cpp-interpreter/build/index.js';
import {
  binary,
  constant,
  get,
  load,
  plus,
  store,
} from '../../../packages/cpp-interpreter/build/wat.js';
import { embedding } from '../../config/tsup.embedding.js';

// Builds with a fault in one backend. The source is patched on its way into a bundle, so the product
// has no hook for it.

const root = fileURLToPath(new URL('../../..', import.meta.url));

/** Each fault flips the lowest bit of an operand. The `putfield` is that of a long. */
export const faults = ['isub', 'putfield', 'dup2_x1'] as const;

export interface PlantedFault {
  backend: 'zero' | 'template' | 'shark';
  /** The JVMS name of the bytecode that goes wrong, or a fused form of the switch interpreter. */
  bytecode: (typeof faults)[number] | 'iinc_goto' | 'iushr';
  /** For a template: whether it is right wherever it is not a later part of a fused form. */
  isOnlyFused?: boolean;
}

function patchOf({ backend, bytecode, isOnlyFused = false }: PlantedFault) {
  // Shark's one fault is that its iushr keeps the sign.
  if (backend === 'shark') {
    return { filter: /shark.src.compiler.arithmetic\.ts$/, find: "'shr_u'", put: "'shr_s'" };
  }
  const name = bytecode === 'putfield' ? 'fast_lputfield' : bytecode;
  if (backend === 'zero') {
    const filter = /cpp-interpreter.src.*\.ts$/;
    // dup2_x1 is one of the rare ones outside the loop.
    const rare = 'case Bytecode.dup2_x1:';
    if (bytecode === 'dup2_x1') return { filter, find: rare, put: `${rare} i32[sp] ^= 1;` };
    const local = binary('+', get('$locals'), load('i32', plus(get('$bcp'), 1)));
    const place = { isub: plus(get('$sp'), 2), iinc_goto: local }[bytecode] ?? get('$sp');
    // The built loop names each case in a comment.
    const find = `(; case ${name} ;)`;
    return {
      filter,
      find,
      put: find + store('i32', place, binary('^', load('i32', place), constant(1))),
    };
  }
  const flip = {
    isub: 'masm.xorl(plantedRax, 1)',
    putfield: 'masm.xorq(plantedRax, 1)',
    dup2_x1: 'masm.operands.flush(); masm.xorl(plantedWord(0), 1)',
  }[bytecode];
  const last = 'defineReturns(define);';
  return {
    filter: /template-interpreter.src.template-table\.ts$/,
    imports: `import { rax as plantedRax } from '@zerospot/x86-assembler';
      import { stackWord as plantedWord } from './conventions.js';`,
    find: last,
    put: `${last}
      const sound = table.get(Bytecode.${name});
      table.set(Bytecode.${name}, { ...sound, generate(masm) { if (${!isOnlyFused} || masm.bcpOffset > 0) { ${flip}; } sound.generate(masm); } });`,
  };
}

function plant(fault: PlantedFault): NonNullable<Options['esbuildPlugins']>[number] {
  const { filter, imports = '', find, put } = patchOf(fault);
  let isPlanted = false;
  return {
    name: 'planted-fault',
    setup({ onLoad, onEnd }) {
      onLoad({ filter }, async ({ path }) => {
        const isLoop = path.endsWith('frame-manager.ts');
        const source = isLoop
          ? buildLoop(...(await readLoop(dirname(path))))
          : readFileSync(path, 'utf8');
        isPlanted ||= source.includes(find);
        const planted = imports + source.replaceAll(find, () => put);
        return { contents: isLoop ? wrapLoop(planted) : planted, loader: 'ts' };
      });
      onEnd(() => {
        if (!isPlanted) throw new Error(`"${find}" is no longer in ${filter}`);
      });
    },
  };
}

/** Bundles into a new directory under `node_modules`, from where the dependencies are found. */
async function bundle(entry: string, fault?: PlantedFault): Promise<string> {
  const cache = join(root, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, 'bundle-'));
  await build({
    config: false,
    silent: true,
    entry: { main: join(root, entry) },
    outDir,
    outExtension: () => ({ js: '.mjs' }),
    format: 'esm',
    target: 'node20',
    removeNodeProtocol: false,
    noExternal: [/^@zerospot\//],
    external: ['fast-check', 'iced-x86', 'import-meta-resolve', 'koffi', 'tar'],
    define: { BUILD_ID: JSON.stringify(randomBytes(8).toString('hex')) },
    esbuildPlugins: [embedding, ...(fault ? [plant(fault)] : []), dispatchLoop],
    esbuildOptions(options) {
      options.conditions = ['source'];
    },
  });
  return outDir;
}

async function importBundle<Module>(entry: string, fault?: PlantedFault): Promise<Module> {
  const directory = await bundle(entry, fault);
  try {
    return await import(pathToFileURL(join(directory, 'main.mjs')).href);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** Both backends and `@zerospot/arbitraries`, built as they are shipped, or else with a fault. */
export function bundleBackends(fault?: PlantedFault): Promise<typeof import('./backends.js')> {
  return importBundle('tools/test/support/backends.ts', fault);
}

/** For sweeps of the whole JDK, which take far longer on source that vitest has transformed. */
export function bundleClassFiles(): Promise<typeof import('./class-files.js')> {
  return importBundle('tools/test/support/class-files.ts');
}

/** Builds a launcher with a fault. `use` runs `node path ...` with `env`, which gives it its own cache. */
export async function withFaultyLauncher<T>(
  fault: PlantedFault,
  use: (path: string, env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const directory = await bundle('tools/test/support/launcher-entry.ts', fault);
  try {
    return await use(join(directory, 'main.mjs'), { XDG_CACHE_HOME: directory });
  } finally {
    rmSync(directory, { recursive: true });
  }
}
