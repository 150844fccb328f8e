// The grammar of names and descriptors (JVMS §4.2, §4.3).

/** Patterns for whole strings. */
export interface Grammar {
  readonly className: RegExp;
  readonly fieldName: RegExp;
  readonly methodName: RegExp;
  readonly fieldDescriptor: RegExp;
  readonly methodDescriptor: RegExp;
}

function grammar(className: string, fieldName: string, methodName: string, flags = ''): Grammar {
  const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, flags);
  const type = `\\[{0,255}(?:[BCDFIJSZ]|L${className};)`;
  return {
    className: whole(className),
    fieldName: whole(fieldName),
    methodName: whole(`<init>|<clinit>|${methodName}`),
    fieldDescriptor: whole(type),
    methodDescriptor: whole(`\\((?:${type})*\\)(?:V|${type})`),
  };
}

let unqualifiedNames: Grammar | undefined;
let javaIdentifiers: Grammar | undefined;

/** Before version 49, names had to be Java identifiers. Now only a few characters are barred. */
export function grammarOf(majorVersion: number): Grammar {
  if (majorVersion >= 49) {
    return (unqualifiedNames ??= grammar('[^.;[/]+(?:/[^.;[/]+)*', '[^.;[/]+', '[^.;[/<>]+'));
  }
  const start = '\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}';
  const part = `${start}\\p{Nd}\\p{Mc}\\p{Mn}\\p{Cf}\\x00\\x80-\\x9f`;
  const identifier = `[${start}][${part}]*`;
  const path = `(?=[${start}/])(?:[${part}]|/(?!/))+`;
  return (javaIdentifiers ??= grammar(path, identifier, identifier, 'u'));
}
