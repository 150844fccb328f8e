import { readFileSync } from 'node:fs';

/**
 * What the comment lines at the top of a Java program say about running it on a release:
 *
 *     // classpath: A:B
 *     // options: -Xmx64m
 *     // options on 21: --enable-preview
 *     // native: x.c       (C code to be built as libx.so)
 *     // release: 21       (the oldest on which it runs)
 */
export function headerOf(path, release) {
  const text = readFileSync(path, 'utf8');
  const line = (key) => new RegExp(`^// ${key}:(.*)`, 'm').exec(text)?.[1].trim() ?? '';
  const options = `${line('options')} ${line(`options on ${release}`)}`.match(/\S+/g) ?? [];
  return {
    applies: Number(line('release')) <= release,
    jars: line('classpath').split(':').filter(Boolean),
    native: line('native'),
    options,
    /** For javac, which marks only the classes that do use a preview feature. */
    compilerOptions: options.includes('--enable-preview')
      ? ['--enable-preview', `--source=${release}`]
      : [],
  };
}
