import { MethodField, ThreadField } from '@zerospot/arena/constants';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import {
  interpose,
  javaField,
  javaFrames,
  type JavaThread,
  linkMethod,
  type Method,
  type Vm,
} from '@zerospot/runtime';

/** Something that the library has learned of the world outside it. */
export interface BootRead {
  readonly kind: 'property' | 'host';
  /** Of the property, `*` for all of them, or of the Host's method. */
  readonly name: string;
  /** Who keeps the answer: the class being initialised, or else the method that the VM called. */
  readonly reader: string;
}

const VM = 'jdk/internal/misc/VM';
const PROPERTIES = 'java/util/Properties';
const STATIC_PROPERTY = 'jdk/internal/util/StaticProperty';
const systemPropertiesField = javaField('java/lang/System', 'props');

/** The methods through which all reading of system properties goes. */
function propertyReaders({ dictionary }: Vm): Method[] {
  // No other class can be loaded before these two.
  for (const name of ['Object', 'Class']) dictionary.bootClass(`java/lang/${name}`);
  const methodsOf = (name: string): Method[] =>
    dictionary.bootClass(name).methods.filter((method) => !method.name.startsWith('<'));
  return [
    ...methodsOf(PROPERTIES).filter(({ isStatic }) => !isStatic),
    ...methodsOf(VM).filter(({ name }) => name.startsWith('getSavedPropert')),
    ...methodsOf(STATIC_PROPERTY).filter(({ parameterTypes }) => parameterTypes.length === 0),
  ];
}

/** The property that a getter of StaticProperty has kept: `jnuEncoding()` has `sun.jnu.encoding`. */
function propertyKeptBy(getter: string, earlier: readonly BootRead[]): string {
  const letters = (name: string): string => name.replaceAll('.', '').toLowerCase();
  const read = earlier.find(
    ({ reader, name }) => reader === STATIC_PROPERTY && letters(name).endsWith(letters(getter)),
  );
  return read?.name ?? '*';
}

/** The property that a call asks for, whose arguments are on top of the stack. */
function propertyAskedFor(
  { vm, stack }: JavaThread,
  method: Method,
  earlier: readonly BootRead[],
): string | undefined {
  const { holder, name, isStatic, parameterWords } = method;
  if (holder.name === STATIC_PROPERTY) return propertyKeptBy(name, earlier);
  const argument = (index: number): number => stack.peek(parameterWords - 1 - index);
  if (!isStatic && argument(0) !== systemPropertiesField.getStatic(vm)) return undefined;
  const isByKey = /^\(Ljava\/lang\/(String|Object);/.test(method.descriptor);
  return isByKey ? vm.strings.read(argument(isStatic ? 0 : 1)) : '*';
}

function readerOn(thread: JavaThread): string | undefined {
  const methods = javaFrames(thread).map(({ method }) => method);
  const initializer = methods.find(({ name }) => name === '<clinit>');
  const oldest = methods.at(-1);
  return initializer?.holder.name ?? (oldest && `${oldest.holder.name}.${oldest.name}`);
}

/**
 * Records what Java code on a VM's only running thread reads of the system properties and of the
 * Host, until the function that it returns is called.
 */
export function recordReads(thread: JavaThread): () => BootRead[] {
  const { vm } = thread;
  const { host, scheduler } = vm;
  const { i32 } = vm.arena;
  const reads: BootRead[] = [];
  const note = (kind: BootRead['kind'], name: string | undefined): void => {
    const reader = readerOn(thread);
    if (name !== undefined && reader !== undefined) reads.push({ kind, name, reader });
  };

  const recordingHost = interpose(host, (name, method) => (...values) => {
    // The scheduler asks between slices, and tells Java nothing.
    if (thread.isInNative && name !== 'takeEvents') note('host', name);
    return method(...values);
  });
  Object.assign(vm, { host: recordingHost });

  // A counter at its limit is a breakpoint at a method's entry.
  const watched = propertyReaders(vm).map(({ address }) => address);
  for (const method of watched) {
    linkMethod(vm, method);
    i32[method + MethodField.countedKind] = i32[method + MethodField.kind];
    i32[method + MethodField.kind] = MethodKind.counted;
    i32[method + MethodField.invocationLimit] = 0;
  }
  scheduler.runBytecodes = ({ interpreter, address }) => {
    for (;;) {
      const trap = interpreter.run(address, i32[address + ThreadField.budget]);
      if (trap !== Trap.counterOverflow) return trap;
      const callee = i32[address + ThreadField.callee];
      note('property', propertyAskedFor(thread, vm.klasses.methodAt(callee), reads));
      i32[callee + MethodField.invocationLimit]++;
    }
  };

  return () => {
    Object.assign(vm, { host });
    scheduler.runBytecodes = undefined;
    for (const method of watched) {
      i32[method + MethodField.kind] = i32[method + MethodField.countedKind];
      i32[method + MethodField.invocationCount] = i32[method + MethodField.invocationLimit] = 0;
    }
    return reads;
  };
}
