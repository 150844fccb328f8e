import {
  type ByteString,
  type ClassLibrary,
  drivePath,
  type JavaThread,
  type NativeFunction,
  type NativeTable,
  type Routine,
  type Universe,
} from '@zerospot/runtime';

/** How the launcher is to call `main`. */
export interface MainShape {
  readonly isStatic: boolean;
  readonly takesArguments: boolean;
}

/** The class library of one release of OpenJDK. Besides its natives, releases differ in these. */
export interface JdkLibrary extends ClassLibrary {
  /** The feature release, such as 21. */
  readonly release: number;
  /** Whether a Thread keeps its status, priority and the like in a `holder`, and no group lists it. */
  readonly hasThreadHolder: boolean;
  /** What the library's launcher has found out about the main class that it has just checked. */
  mainShape(vm: Universe): MainShape;
  /** Undoes what `System.initPhase1` did before the snapshot, where it cannot do that twice. */
  forgetPhase1(thread: JavaThread): Routine | void;
  /** What the IOException says of a program that could not be started. */
  failedExec(errno: number, reason: string): string;
  /** Whether `File.getCanonicalPath` keeps a `..` that leads up from the root. */
  readonly canonicalPathsClimbAboveRoot: boolean;
  /** The static field of `java.io.File` that holds its FileSystem. */
  readonly fileSystemField: string;
  /** Whether it has been made for Windows, by `withDriveLetters`. */
  readonly hasDriveLetters?: boolean;
}

/** The library of a VM that runs on a JDK. */
export function jdkOf(vm: Universe): JdkLibrary {
  return vm.library as JdkLibrary;
}

/** What joins the paths of a list, such as the class path. */
export function pathSeparatorOf(vm: Universe): string {
  return jdkOf(vm).hasDriveLetters ? ';' : ':';
}

/** A path of the Host's, as `java.io.File` and the system properties have it. */
export function shownPath(vm: Universe, path: ByteString): ByteString {
  return jdkOf(vm).hasDriveLetters ? drivePath(path) : path;
}

/** What a release changes in the one before it. */
export interface ReleaseChanges extends Partial<JdkLibrary> {
  readonly release: number;
  /** They win over the earlier release's. A binding of a method that is gone does no harm. */
  readonly natives: readonly NativeTable[];
}

/** JVMS §4.1: release 1.1 wrote version 45, and each since has added one. */
export function classVersionOf(release: number): number {
  return release + 44;
}

/** The library of a release, from that of the one before it. */
export function laterRelease(earlier: JdkLibrary, changes: ReleaseChanges): JdkLibrary {
  return {
    ...earlier,
    newestClassVersion: classVersionOf(changes.release),
    ...changes,
    natives: [...changes.natives, ...earlier.natives],
  };
}

function bindingsOf(library: ClassLibrary, className: string): NativeTable['methods'] {
  const tables = library.natives.filter((table) => table.className === className);
  return Object.assign({}, ...tables.reverse().map(({ methods }) => methods));
}

/** A run uses one release and few of its classes, so this works out the bindings when they are sought. */
function derived(className: string, derive: () => NativeTable['methods']): NativeTable {
  let methods: NativeTable['methods'] | undefined;
  return {
    className,
    get methods() {
      return (methods ??= derive());
    },
  };
}

/** All that a library binds in one class, for another class that has taken those methods over. */
export function moved(library: ClassLibrary, from: string, to: string): NativeTable {
  return derived(to, () => bindingsOf(library, from));
}

/** The bindings of the methods with these names, for methods whose names have gained a `0`. */
export function suffixed(library: ClassLibrary, className: string, names: string): NativeTable {
  return derived(className, () => {
    const wanted = names.split(/\s+/);
    const entries = Object.entries(bindingsOf(library, className))
      .filter(([key]) => wanted.includes(key.slice(0, key.indexOf('('))))
      .map(([key, binding]) => [key.replace('(', '0('), binding]);
    return Object.fromEntries(entries);
  });
}

/** What a library binds a native to, for a native with another descriptor that does the same. */
export function inherited(library: ClassLibrary, className: string, key: string): NativeFunction {
  const table = library.natives.find((each) => each.className === className && key in each.methods);
  const binding = table?.methods[key];
  if (typeof binding !== 'function') throw new Error(`${className}.${key} is not bound`);
  return binding;
}
