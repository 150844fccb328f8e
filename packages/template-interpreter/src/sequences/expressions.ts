export function expressionPatterns(): string[][] {
  const operand = 'iload | iconst | iload igetfield';
  const value = `${operand} | igetstatic`;
  const compare = 'if_icmpeq | if_icmpne | if_icmplt | if_icmpge | if_icmpgt | if_icmple';
  const test = 'ifeq | ifne | iflt | ifge | ifgt | ifle';
  const call = 'invokestatic | invokedirect | invokevirtual | invokeinterface';
  return [
    [value, `| ${value}`, `| ${call}`],
    [operand, test],
    [`| ${operand}`, value, compare],
    [
      '| iload | iload igetfield',
      operand,
      'iadd | isub | imul | iand | ior | ixor | ishl | ishr | iushr | idiv | irem',
      '| istore',
    ],
    [`| ${value}`, 'iload', 'iaload | baload | caload | laload | daload'],
    [value, 'istore | ireturn'],
    ['iinc goto', '| iload iload if_icmpge'],
  ];
}
