/** Made at build time, by `tools/config/tsup.embedding.ts`. */
declare module 'embedded:switch-cases' {
  const cases: readonly { labels: string[]; file: string; line: number; text: string }[];
  export default cases;
}
