/** From the names that class files use to those of the rewritten Bytecodes. This runs in browsers too. */

/** The mnemonics that the rewriter does not merely fold or make `fast_`, and what each can become. */
const REWRITTEN: readonly (readonly [mnemonic: RegExp, bytecode: RegExp])[] = [
  [/^(bipush|sipush|iconst_m1)$/, /^iconst$/],
  [/^ldc(_w)?$/, /^([if]const|fast_agetstatic)$/],
  [/^ldc2_w$/, /^(lconst|lconst_wide|dconst)$/],
  [/^wide$/, /^([ilfda](load|store)|iinc|ret)$/],
  [/^[ilfda]?return$/, /^return_unlocking$/],
  [/^invokespecial$/, /^fast_(invokedirect|object_init)$/],
  [/^invokevirtual$/, /^fast_invoke(direct|handle)$/],
  [/^invokeinterface$/, /^fast_invoke(direct|virtual)$/],
  [/^anewarray$/, /^fast_newarray$/],
];

/** Whether `name`, a Bytecode's or a mnemonic of the JVMS in any letter case, leads to `bytecode`. */
export function standsFor(name: string, bytecode: string): boolean {
  const typed = name.trim().toLowerCase();
  const namesake = bytecode
    .replace(/^fast_([a-z](?=get|put))?/, '')
    .replace(/_(narrow|masked|volatile|secondary)$/, '');
  return (
    typed === bytecode ||
    typed.replace(/_[0-5w]$/, '') === namesake ||
    REWRITTEN.some(([mnemonic, rewritten]) => mnemonic.test(typed) && rewritten.test(bytecode))
  );
}
