import type { Pattern } from './index.js';

export function frequentPatterns(): Pattern[] {
  const value = 'iload | iconst | iload igetfield | igetstatic';
  const call = 'invokestatic | invokedirect | invokevirtual | invokeinterface';
  return [
    [value, `| ${value}`, `| ${call}`],
    [value, 'istore | ireturn'],
  ];
}
