/** What a VM is made from. */
export interface VmOptions {
  /** Directories and jars, as for `java -cp`, wildcards included. By default the working directory. */
  classPath?: string | readonly string[];
  /** By default `template` where the CPU runs it, which is x86-64 under Linux or Windows, and else `zero`. */
  interpreter?: Backend;
  /** Whether Shark compiles hot methods. By default it does, unless there is an `interpreter` or a `budget`. */
  shark?: boolean;
  /** The most that the Java heap may grow to: bytes, or a size such as `'64m'`. By default 1 GiB. */
  maxHeap?: number | string;
  /** System properties. */
  properties?: Readonly<Record<string, string>>;
  /** Any other options of the `java` command, such as `['-ea', '--add-modules=ALL-SYSTEM']`. */
  javaOptions?: readonly string[];
  /** A JDK 17, 21 or 25. By default it is sought through `JAVA_HOME`, `PATH` and the usual folders. */
  javaHome?: string;

  /** What `System.in` reads: text, bytes, or a stream such as `process.stdin`. By default nothing. */
  stdin?: string | Uint8Array | AsyncIterable<Uint8Array | string>;
  /** Where `System.out` goes. By default, to this process's standard output. */
  stdout?: Output;
  /** Where `System.err` goes. By default, to this process's standard error. */
  stderr?: Output;
  /** What `System.getenv` sees. By default a copy of `process.env`. */
  environment?: Readonly<Record<string, string | undefined>>;

  /** Ends the VM when it aborts. Calls are then rejected with the signal's reason. */
  signal?: AbortSignal;
  /**
   * Ends the VM once it has spent this many ticks after its start. Each method call and each
   * backward branch is a tick, so no bytecode runs for long without one.
   */
  budget?: number;
}

/**
 * One of zerospot's interpreters, or one of your own: the path, URL or package name of a module
 * whose default export is an `InterpreterFactory`, or such a factory. No Worker can load a factory,
 * so with one all Java threads share this OS thread.
 */
export type Backend = 'template' | 'zero' | (string & {}) | URL | ((arena: never) => object);

/**
 * A stream such as `process.stdout`, or a function. Either may keep the bytes that it is given. If it
 * throws or rejects, the VM ends, and calls are rejected with that error.
 */
export type Output = { write(bytes: Uint8Array): unknown } | ((bytes: Uint8Array) => unknown);

/** A running Java virtual machine. While Java is idle it does not keep Node from exiting. */
export interface JavaVm {
  /**
   * A class by its binary name, such as `java.util.Map$Entry`. It is loaded when first used.
   *
   * @typeParam Statics Its static methods, as for {@link JavaMethods}.
   */
  class<Statics = Untyped>(name: string): JavaClass<NoInfer<Statics>>;

  /**
   * Runs a program as `java` does: its `main`, then its other threads and shutdown hooks, which
   * ends the VM. An uncaught exception is printed and gives status 1.
   *
   * @returns The exit status.
   */
  runMain(className: string, args?: readonly string[]): Promise<number>;

  /**
   * Moves the live threads of this name, or all of them, to `'template'`, `'zero'` or the VM's own
   * `interpreter`. Each goes on from the bytecode that it has reached. New threads still start on
   * the VM's own.
   *
   * @returns The names of the threads that were not there already.
   */
  moveThreads(interpreter: Backend, threadName?: string): Promise<string[]>;

  /**
   * Ends the VM at once, with no shutdown hooks, and frees its memory, Workers and descriptors.
   * Calls that have not finished are rejected.
   */
  dispose(): Promise<void>;
}

/** What TypeScript cannot know, since only the running VM has the class. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Unchecked = any;

/** Methods of any name, with any arguments and results. */
export type Untyped = Record<string, Unchecked>;

/**
 * Java's methods as JavaScript calls them. Declare those that you use as Java does, and each gives a
 * promise of its result. Nothing checks the declaration against the class.
 *
 * @example
 * interface Names { size(): number; add(name: string): boolean }
 * const names = await vm.class('java.util.ArrayList').new<Names>();
 * const size: number = await names.size();
 */
export type JavaMethods<Methods> = {
  readonly [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : Methods[Name];
};

/** The public methods and fields of an object, or the static ones of a class. */
export interface JavaMembers {
  /**
   * Calls the overload that fits the arguments best. To choose one yourself, add its parameter
   * types: `'remove(Object)'`.
   *
   * @typeParam Result What you know the method to return. It is not checked.
   * @throws JavaException If the method throws.
   * @throws TypeError If no overload fits, or several fit equally well.
   */
  call<Result extends JavaResult = JavaResult>(
    method: string,
    ...args: JavaArgument[]
  ): Promise<Result>;
  /** Calls Java's own method `call`. */
  call<Result extends JavaResult = JavaResult>(...args: JavaArgument[]): Promise<Result>;

  /** Reads the field that a string names. With no such field, it calls Java's own method `get`. */
  get<Result extends JavaResult = JavaResult>(...args: JavaArgument[]): Promise<Result>;

  /**
   * Writes the field that a string names, unless it is final. With no such field, it calls Java's
   * own method `set`.
   */
  set<Result extends JavaResult | void = void>(...args: JavaArgument[]): Promise<Result>;
}

/** A class or interface, with its static methods. As an argument it stands for its `java.lang.Class`. */
export type JavaClass<Statics = Untyped> = JavaMethods<Statics> & JavaClassMembers;

/** What every {@link JavaClass} has. */
export interface JavaClassMembers extends JavaMembers {
  readonly name: string;

  /** Calls the constructor that fits best. `call('new(long)', 1)` chooses one. */
  new: <Methods = Untyped>(...args: JavaArgument[]) => Promise<JavaObject<NoInfer<Methods>>>;

  /**
   * Makes an object of this interface, from a function for its one abstract method or from an
   * object with a function for each.
   */
  implement(methods: JavaCallback | Readonly<Record<string, JavaCallback>>): Promise<JavaObject>;

  /**
   * Makes an object of a subclass, whose overriding methods are the functions of `methods`. The other
   * arguments are for the constructor.
   */
  extend(methods: JavaOverrides, ...args: JavaArgument[]): Promise<JavaObject>;
  /** The same, with a constructor such as `'new(long)'`. */
  extend(constructor: string, methods: JavaOverrides, ...args: JavaArgument[]): Promise<JavaObject>;

  /** Static methods of these names, such as `Integer.valueOf`. */
  toString(...args: JavaArgument[]): Promise<Unchecked>;
  valueOf(...args: JavaArgument[]): Promise<Unchecked>;
}

/**
 * The functions and data of a subclass. In the functions `this` is the Java object: it has that data,
 * its protected members too, and the superclass's methods under `this.super`.
 */
export type JavaOverrides = Untyped &
  ThisType<JavaObject & { readonly super: JavaMethods<Untyped> }>;

/** A reference to a Java object, with its methods. The object lives at least as long as it does. */
export type JavaObject<Methods = Untyped> = JavaMethods<Methods> & JavaObjectMembers;

/** What every {@link JavaObject} has. */
export interface JavaObjectMembers extends JavaMembers {
  /** The name of the object's own class. */
  readonly className: string;

  /** Lets go of the object now, without waiting for JavaScript's collector to find this unused. */
  release(): void;
  /** Calls Java's own method `release`. */
  release(first: JavaArgument, ...others: JavaArgument[]): Promise<JavaResult>;

  /**
   * Copies a collection or map, and those inside it, to arrays, Sets and Maps.
   *
   * @typeParam Result What you know the copy to be. It is not checked.
   */
  toJS<Result = unknown>(): Promise<Result>;

  /** Java's `toString`. A template string gives its text with no `await`. */
  toString(...args: JavaArgument[]): Promise<string>;

  /** Only an Iterable, Iterator, Enumeration, Map or stream has it. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Unchecked>;
}

/** The arrays that stand for Java's arrays of numbers. A `Uint16Array` is a `char[]`. */
export type PrimitiveArray =
  Int8Array | Int16Array | Uint16Array | Int32Array | BigInt64Array | Float32Array | Float64Array;

/** What comes from Java. A long is a bigint, a char is a string, and void is undefined. */
export type JavaResult =
  | undefined
  | null
  | boolean
  | number
  | bigint
  | string
  | PrimitiveArray
  | JavaResult[]
  | JavaObject;

/**
 * What can go to Java. A `Uint8Array` is a `byte[]`, a function fits a functional interface, and an
 * array, Set or Map fits a collection or map.
 */
export type JavaArgument =
  | JavaResult
  | Uint8Array
  | JavaClass
  | JavaCallback
  | readonly JavaArgument[]
  | ReadonlySet<JavaArgument>
  | ReadonlyMap<JavaArgument, JavaArgument>;

/** A function for Java to call. If it returns a promise, the calling Java thread waits for it. */
export type JavaCallback = {
  // Declared as a method, so that a function may give its parameters narrower types.
  method(...args: JavaResult[]): unknown;
}['method'];
