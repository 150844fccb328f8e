/** Made at build time, by `tools/config/tsup.embedding.ts`. */
declare module 'embedded:page/*' {
  const text: string;
  export default text;
}
