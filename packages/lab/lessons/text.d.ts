/** The build gives these as text. */
declare module '*.java' {
  const text: string;
  export default text;
}
declare module '*.txt' {
  const text: string;
  export default text;
}
