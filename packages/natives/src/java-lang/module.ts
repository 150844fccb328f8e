import type { Ref } from '@zerospot/arena';
import {
  ALL_MODULES,
  ALL_UNNAMED,
  type ClassLoaderData,
  INJECTED_ID,
  javaField,
  javaLang,
  type JavaThread,
  type ModuleEntry,
  natives,
  packageOf,
  type Vm,
} from '@zerospot/runtime';

const nameField = javaField('java/lang/Module', 'name');
const loaderField = javaField('java/lang/Module', 'loader');

function moduleOf(vm: Vm, object: Ref): ModuleEntry {
  const id = vm.arena.i32[object + INJECTED_ID];
  return id !== 0 ? vm.modules.all[id] : vm.loaders.of(loaderField.get(vm, object)).unnamedModule;
}

function packageName(vm: Vm, dotted: Ref): string {
  return vm.strings.read(dotted).replaceAll('.', '/');
}

/** A loader has one module of each name, and each of its packages belongs to one module. */
function checkDefinition(loader: ClassLoaderData, name: string, packages: readonly string[]): void {
  const reserved = packages.find((each) => `${each}/`.startsWith('java/'));
  if (reserved !== undefined && !loader.isBoot && !loader.isPlatform) {
    throw javaLang(
      'IllegalArgumentException',
      `Class loader (instance of): ${loader.nameAndId} tried to define prohibited package name: ` +
        reserved.replaceAll('/', '.'),
    );
  }
  if (loader.moduleNames.has(name)) {
    throw javaLang('IllegalStateException', `Module ${name} is already defined`);
  }
  const refuse = (taken: string, where: string): never => {
    const message = `Package ${taken} for module ${name} is already in ${where} defined to the class loader`;
    throw javaLang('IllegalStateException', message);
  };
  for (const each of packages) {
    const other = loader.packages.get(each)?.module;
    if (other) refuse(each, `another module, ${other.name},`);
  }
  // Only java.base has classes before it is defined.
  if (name === 'java.base') return;
  const wanted = new Set(packages);
  for (const className of loader.classes.keys()) {
    const each = packageOf(className);
    if (wanted.has(each) && loader.find(className)!.loader === loader)
      refuse(each, 'the unnamed module');
  }
}

/** JVMS §5.3.6. */
function defineModule(
  { vm }: JavaThread,
  object: Ref,
  isOpen: boolean,
  version: Ref,
  location: Ref,
  packageArray: Ref,
): void {
  const { strings, modules } = vm;
  const name = strings.read(nameField.get(vm, object));
  const loader = vm.loaders.of(loaderField.get(vm, object));
  const packages = vm.objects.elements(packageArray).map((each) => packageName(vm, each));
  checkDefinition(loader, name, packages);
  loader.moduleNames.add(name);
  const module = modules.add(
    object,
    {
      name,
      isOpen,
      version: strings.readOrUndefined(version),
      location: strings.readOrUndefined(location),
    },
    loader.metaspace,
  );
  for (const each of packages) loader.packages.set(each, { module, exportedTo: [] });
  if (name === 'java.base') {
    modules.isJavaBaseDefined = true;
    for (const klass of vm.klasses.byId) vm.library.fillMirror!(klass!);
  }
}

/** An unnamed module has no entries for its packages: it exports them all. */
function addExports(vm: Vm, from: Ref, name: Ref, toId: number): void {
  const entry = vm.loaders.of(loaderField.get(vm, from)).packages.get(packageName(vm, name));
  if (entry && !entry.exportedTo.includes(toId)) entry.exportedTo.push(toId);
}

export const moduleNatives = natives('java/lang/Module', {
  'defineModule0(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V':
    defineModule,
  'addReads0(Ljava/lang/Module;Ljava/lang/Module;)V': ({ vm }, from: Ref, to: Ref) => {
    moduleOf(vm, from).reads.add(to === 0 ? ALL_UNNAMED : moduleOf(vm, to).id);
  },
  'addExports0(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V': (
    { vm },
    from: Ref,
    name: Ref,
    to: Ref,
  ) => addExports(vm, from, name, moduleOf(vm, to).id),
  'addExportsToAll0(Ljava/lang/Module;Ljava/lang/String;)V': ({ vm }, from: Ref, name: Ref) =>
    addExports(vm, from, name, ALL_MODULES),
  'addExportsToAllUnnamed0(Ljava/lang/Module;Ljava/lang/String;)V': (
    { vm },
    from: Ref,
    name: Ref,
  ) => addExports(vm, from, name, ALL_UNNAMED),
});
