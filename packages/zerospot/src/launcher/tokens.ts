const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', f: '\f' };

const isLineEnd = (character: string): boolean => character === '\n' || character === '\r';
const isSpace = (character: string): boolean => ' \t\f\n\r'.includes(character);

/**
 * Splits the text of an `@` file into arguments.
 *
 * White space separates them and `#` starts a comment. Quotes, single or double, protect both, and
 * close by themselves at the end of a line. Only inside quotes is a backslash special: it escapes
 * the next character, or joins the next line without its indentation.
 */
export function splitArgumentFile(text: string): string[] {
  const tokens: string[] = [];
  let position = 0;
  const skip = (test: (character: string) => boolean): void => {
    while (position < text.length && test(text[position])) position++;
  };

  /** The token up to its last quote, and what has followed that. */
  let settled = '';
  let bare = '';
  let quote: string | undefined;
  skip(isSpace);
  while (position < text.length) {
    const character = text[position++];
    if (quote ? isLineEnd(character) : isSpace(character)) {
      tokens.push(settled + bare);
      settled = bare = '';
      quote = undefined;
      skip(isSpace);
    } else if (character === quote) {
      quote = undefined;
    } else if (quote && character === '\\') {
      const escaped = text[position++] ?? '\n';
      if (isLineEnd(escaped)) {
        skip(isSpace);
        if (position >= text.length) return tokens;
      } else {
        settled += ESCAPES[escaped] ?? escaped;
      }
    } else if (quote) {
      settled += character;
    } else if (character === '"' || character === "'") {
      quote = character;
      settled += bare;
      bare = '';
    } else if (character === '#') {
      // As in java, unquoted text that touches the # is lost with the comment.
      bare = '';
      skip((next) => !isLineEnd(next));
      skip(isSpace);
      if (position >= text.length) return tokens;
    } else {
      bare += character;
    }
  }
  if (settled + bare !== '') tokens.push(settled + bare);
  return tokens;
}

/**
 * Splits the value of a variable such as `JAVA_TOOL_OPTIONS`. It has quotes, but no escapes or
 * comments. Gives undefined if a quote is left open.
 */
export function splitOptions(text: string): string[] | undefined {
  const tokens: string[] = [];
  let token: string | undefined;
  for (const [part] of text.matchAll(/[ \t-\r]+|"[^"]*"|'[^']*'|[^ \t-\r"']+|["']/g)) {
    if (part === '"' || part === "'") return undefined;
    if (/^[ \t-\r]/.test(part)) {
      if (token !== undefined) tokens.push(token);
      token = undefined;
    } else {
      token = (token ?? '') + (/^["']/.test(part) ? part.slice(1, -1) : part);
    }
  }
  if (token !== undefined) tokens.push(token);
  return tokens;
}
