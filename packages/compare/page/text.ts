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

/** An instruction without the packages and descriptor of the member that it names. */
export function shortInstruction(instruction: string): string {
  const member = /^((?:get|put|invoke)\w+) (?:#\d+:)?(?:\S*\/)?(\S+?):\S+$/.exec(instruction);
  return member ? `${member[1]} ${member[2]}` : instruction;
}
