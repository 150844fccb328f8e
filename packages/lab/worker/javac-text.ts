import type { Problem } from '../common/protocol.js';

/** Comments and literals, which may hold anything, and then words and braces. */
const TOKENS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""(?:\\[^]|[^\\])*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|([\p{L}\p{N}_$]+|[{}])/gu;
const DECLARING = ['class', 'interface', 'enum', 'record'];

/** The name that javac wants of a source's file: its public class's, or else its first one's. */
export function fileNameOf(source: string): string {
  const words: string[] = [];
  let depth = 0;
  for (const [, word] of source.matchAll(TOKENS)) {
    if (word === '{') depth++;
    else if (word === '}') depth--;
    else if (word && depth === 0) words.push(word);
  }
  const rest = words.slice(Math.max(0, words.indexOf('public')));
  const at = rest.findIndex((word) => DECLARING.includes(word));
  return `${(at >= 0 && rest[at + 1]) || 'Main'}.java`;
}

/** javac prints a heading, the line of source, a caret under the place, and perhaps details. */
const PROBLEM = /^\S+\.java:(\d+): (error|warning): (.*)\n.*\n([ \t]*)\^\n((?: {2}.*\n)*)/gm;

export function problemsIn(text: string): Problem[] {
  return Array.from(text.matchAll(PROBLEM), ([, line, severity, message, spaces, details]) => ({
    severity: severity as Problem['severity'],
    line: Number(line),
    column: spaces.length + 1,
    message: `${message}\n${details}`.trim(),
  }));
}
