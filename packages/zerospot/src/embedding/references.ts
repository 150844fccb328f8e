import { inspect, type InspectOptionsStylized } from 'node:util';
import type { JavaThread, Routine } from '@zerospot/runtime';
import type { Bridge, Target } from './bridge.js';
import type { Implementation, Methods } from './callbacks.js';
import type { Reach } from './members.js';
import type { Session } from './session.js';

type Task = (
  bridge: Bridge,
  thread: JavaThread,
  target: Target,
  args: readonly unknown[],
) => Routine<unknown>;

/** Whoever holds an object asks it for these, and must not start a Java call by that. */
export const PROBED_NAMES: readonly string[] = ['then', 'toJSON', 'asymmetricMatch'];

/** Calls a Java method by name, whatever else the reference means by that name. */
export function invoke(
  reference: Reference,
  name: string,
  args: readonly unknown[],
  reach: Reach = Reference.reachOf(reference),
): Promise<unknown> {
  return run(reference, args, (bridge, thread, target, values) =>
    bridge.call(thread, target, name, values, reach),
  );
}

function run(reference: Reference, args: readonly unknown[], task: Task): Promise<unknown> {
  return Reference.sessionOf(reference).run(
    [reference, ...args],
    (bridge, thread, [target, ...values]) => task(bridge, thread, target as Target, values),
  );
}

/**
 * What classes and objects have in common. It holds only the session, which lets go of an ended VM.
 * Each name here hides Java's methods of that name, so its state is private and its helpers are static.
 */
export abstract class Reference {
  readonly #session: Session;
  readonly #reach: Reach;

  constructor(session: Session, reach: Reach = 'public') {
    this.#session = session;
    this.#reach = reach;
  }

  static sessionOf(reference: Reference): Session {
    return reference.#session;
  }

  static reachOf(reference: Reference): Reach {
    return reference.#reach;
  }

  call(...args: unknown[]): Promise<unknown> {
    const [name, ...rest] = args;
    return typeof name === 'string' ? invoke(this, name, rest) : invoke(this, 'call', args);
  }

  get(...args: unknown[]): Promise<unknown> {
    return run(this, args, (bridge, thread, target, values) =>
      bridge.get(thread, target, values, this.#reach),
    );
  }

  set(...args: unknown[]): Promise<unknown> {
    return run(this, args, (bridge, thread, target, values) =>
      bridge.set(thread, target, values, this.#reach),
    );
  }
}

export class ClassReference extends Reference {
  constructor(
    session: Session,
    readonly name: string,
  ) {
    super(session);
    // The class is not loaded yet, so any name may be that of a static method.
    const statics: ProxyHandler<object> = {
      get: (members, name, receiver) =>
        typeof name === 'symbol' || PROBED_NAMES.includes(name) || isOwnName(members, name)
          ? Reflect.get(members, name, receiver)
          : (...args: unknown[]) => invoke(this, name, args),
    };
    Object.setPrototypeOf(this, new Proxy(Object.create(ClassReference.prototype), statics));
  }

  new(...args: unknown[]): Promise<unknown> {
    return invoke(this, 'new', args);
  }

  implement(methods: Implementation): Promise<unknown> {
    return run(this, [], (bridge, thread) => bridge.implement(thread, this, methods));
  }

  extend(...args: unknown[]): Promise<unknown> {
    const [constructor, methods, ...rest] = typeof args[0] === 'string' ? args : ['new', ...args];
    return run(this, rest, (bridge, thread, _, values) =>
      bridge.extend(thread, this, methods as Methods, constructor as string, values),
    );
  }

  [Symbol.toPrimitive](): string {
    return this.name;
  }

  [inspect.custom](_depth: number, options: InspectOptionsStylized): string {
    return options.stylize(`[class ${this.name}]`, 'special');
  }
}

/** Each Java class has a subclass of this, with its methods. */
export class ObjectReference extends Reference {
  constructor(
    session: Session,
    readonly className: string,
    reach?: Reach,
  ) {
    super(session, reach);
  }

  release(...args: unknown[]): Promise<unknown> | void {
    if (args.length > 0) return invoke(this, 'release', args);
    return Reference.sessionOf(this).release(this);
  }

  toJS(): Promise<unknown> {
    return run(this, [], (bridge, thread, target) => bridge.toJS(thread, target));
  }

  [Symbol.toPrimitive](): string {
    return Reference.sessionOf(this).textOf(this) ?? `[${this.className}]`;
  }

  [inspect.custom](_depth: number, options: InspectOptionsStylized): string {
    const { className } = this;
    const text = Reference.sessionOf(this).textOf(this) ?? className;
    const limit = options.maxStringLength ?? Infinity;
    const rest = text.length > limit ? `... ${text.length - limit} more characters` : '';
    const name = text.startsWith(className) ? '' : `${className}: `;
    return options.stylize(`[${name}${text.slice(0, limit)}${rest}]`, 'special');
  }
}

/** Whether a name is JavaScript's, and not Java's. Its conversions need neither of the two that are left out. */
export function isOwnName(prototype: object, name: string): boolean {
  return name in prototype && name !== 'toString' && name !== 'valueOf';
}
