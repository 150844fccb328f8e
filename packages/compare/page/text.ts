export const whole = (number: number): string => Math.round(number).toLocaleString('en');

export const compact = (number: number): string =>
  number.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;

export function duration(millis: number): string {
  const [value, unit] = millis >= 1000 ? [millis / 1000, 's'] : [millis, 'ms'];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

/** `java.util.HashMap.get(Ljava/lang/Object;)Ljava/lang/Object;` is `HashMap.get`. */
export function shortMethod(method: string): string {
  return method
    .replace(/\([^(]*$/, '')
    .split('.')
    .slice(-2)
    .join('.');
}

const PRIMITIVES: Record<string, string> = {
  Z: 'boolean',
  B: 'byte',
  C: 'char',
  S: 'short',
  I: 'int',
  J: 'long',
  F: 'float',
  D: 'double',
};

/** The same method is `HashMap.get(Object)`. */
function shortSignature(method: string): string {
  const parameters = /\(([^(]*)\)[^()]*$/.exec(method)?.[1] ?? '';
  const types = Array.from(
    parameters.matchAll(/(\[*)(?:L(?:[^;]*\/)?([^;]*);|(\w))/g),
    ([, brackets, name, letter]) => (name ?? PRIMITIVES[letter]) + '[]'.repeat(brackets.length),
  );
  return `${shortMethod(method)}(${types.join(', ')})`;
}

/** For each method, the shortest name that tells it from the others. */
export function methodLabels(methods: string[]): string[] {
  return methods.map((method) => {
    const naming = [shortMethod, shortSignature].find((name) =>
      methods.every((other) => other === method || name(other) !== name(method)),
    );
    return naming?.(method) ?? method;
  });
}

/** An instruction without the packages and descriptor of the member that it names. */
export function shortInstruction(instruction: string): string {
  const member = /^((?:get|put|invoke)\w+) (?:#\d+:)?(?:\S*\/)?(\S+?):\S+$/.exec(instruction);
  return member ? `${member[1]} ${member[2]}` : instruction;
}
