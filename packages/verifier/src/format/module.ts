// A module's declaration, which a JVM does not load as a class (JVMS §4.1, §4.7.25 to §4.7.27).
import { type ClassFile, type ModuleDeclaration } from '@zerospot/classfile';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { checkAttributes, type Rules, valueOf } from './attributes.js';
import type { FormatContext } from './context.js';

/** The predefined attributes of a class that a module may not have. */
const barred = [
  'BootstrapMethods',
  'Deprecated',
  'EnclosingMethod',
  'NestHost',
  'NestMembers',
  'PermittedSubclasses',
  'Record',
  'RuntimeInvisibleTypeAnnotations',
  'RuntimeVisibleTypeAnnotations',
  'Signature',
  'Synthetic',
];

const moduleRules: Rules<ClassFile> = {
  Module: {
    check: (context, attribute) => checkDeclaration(context, valueOf<'Module'>(attribute)),
  },
  ModulePackages: {
    check: (context, attribute) =>
      checkPackages(context, valueOf<'ModulePackages'>(attribute), 'package'),
  },
  ModuleMainClass: {
    check: (context, attribute) =>
      checkClasses(context, [valueOf<'ModuleMainClass'>(attribute).mainClassIndex], 'main class'),
  },
};

export function declaresModule({ majorVersion, accessFlags }: ClassFile): boolean {
  return majorVersion >= 53 && (accessFlags & Access.module) !== 0;
}

export function checkModule(context: FormatContext): void {
  const { file } = context;
  if (file.accessFlags !== Access.module) context.fail('A module has flags besides ACC_MODULE');
  if (file.name !== 'module-info') context.fail('A module is not named module-info');
  if (file.superClass + file.interfaces.length + file.fields.length + file.methods.length > 0) {
    context.fail('A module has a supertype or a member');
  }
  if (!file.rawAttribute('Module')) context.fail('Missing Module attribute');
  for (const name of barred) {
    if (file.rawAttribute(name)) context.fail(`A module has a ${name} attribute`);
  }
  checkAttributes(context, file, moduleRules);
}

function checkDeclaration(context: FormatContext, module: ModuleDeclaration): void {
  const { pool } = context;
  const [name] = checkModules(context, [module.nameIndex], 'module');
  const required = checkModules(
    context,
    module.requires.map((each) => each.moduleIndex),
    'requires',
  );
  if (required.includes(name)) context.fail('A module requires itself');
  if (name === 'java.base' ? required.length > 0 : !required.includes('java.base')) {
    context.fail('Every module but java.base requires java.base, which requires none');
  }
  for (const { versionIndex } of [module, ...module.requires]) {
    if (versionIndex !== 0) pool.utf8(versionIndex);
  }

  if (module.flags & Access.open && module.opens.length > 0)
    context.fail('An open module opens a package');
  for (const directive of ['exports', 'opens'] as const) {
    checkPackages(
      context,
      module[directive].map((each) => each.packageIndex),
      directive,
    );
    for (const { to } of module[directive]) checkModules(context, to, `${directive} to`);
  }
  checkClasses(context, module.uses, 'uses');
  checkClasses(
    context,
    module.provides.map((each) => each.serviceIndex),
    'provides',
  );
  for (const providers of module.provides.map((each) => each.with)) {
    if (providers.length === 0) context.fail('A service is provided with nothing');
    checkClasses(context, providers, 'provides with');
  }
}

/** A backslash escapes itself, a colon and an at-sign (JVMS §4.2.3). */
function checkModules(context: FormatContext, indices: number[], what: string): string[] {
  const names = indices.map((index) => context.pool.moduleName(index));
  for (const name of names) {
    if (!/^(?:(?![\\:@])[ -\uffff]|\\[\\:@])+$/.test(name))
      context.fail(`Illegal module name "${name}"`);
  }
  return distinct(context, names, what);
}

function checkPackages(context: FormatContext, indices: number[], what: string): void {
  const names = indices.map((index) => context.pool.packageName(index));
  for (const name of distinct(context, names, what)) context.checkClassName(name);
}

function checkClasses(context: FormatContext, indices: number[], what: string): void {
  for (const index of indices) context.expect(index, ConstantTag.class, what);
  distinct(
    context,
    indices.map((index) => context.pool.className(index)),
    what,
  );
}

function distinct(context: FormatContext, names: string[], what: string): string[] {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) context.fail(`Duplicate ${what} "${name}"`);
    seen.add(name);
  }
  return names;
}
