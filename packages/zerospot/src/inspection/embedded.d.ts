/** Made at build time, by `tools/config/tsup.embedding.ts`. */
declare module 'embedded:switch-cases' {
  /** The first excerpt is the case itself. The others are the shared code that it breaks to. */
  const cases: readonly {
    labels: string[];
    excerpts: { file: string; line: number; text: string }[];
  }[];
  export default cases;
}
