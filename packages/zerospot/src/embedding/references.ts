import type { JavaArgument, JavaCallback, JavaClass, JavaObject, JavaResult } from './api.js';
import type { Session } from './session.js';

/** What classes and objects have in common. It holds only the session, which lets go of an ended VM. */
export abstract class Reference {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  protected get session(): Session {
    return this.#session;
  }

  call<Result extends JavaResult>(method: string, ...args: JavaArgument[]): Promise<Result> {
    const result = this.#session.run((bridge, thread) => bridge.call(thread, this, method, args));
    return result as Promise<Result>;
  }

  get<Result extends JavaResult>(field: string): Promise<Result> {
    const result = this.#session.run((bridge, thread) => bridge.get(thread, this, field));
    return result as Promise<Result>;
  }

  set(field: string, value: JavaArgument): Promise<void> {
    return this.#session.run((bridge, thread) => bridge.set(thread, this, field, value));
  }
}

export class ClassReference extends Reference implements JavaClass {
  constructor(
    session: Session,
    readonly name: string,
  ) {
    super(session);
  }

  new(...args: JavaArgument[]): Promise<JavaObject> {
    return this.call('new', ...args);
  }

  implement(methods: JavaCallback | Readonly<Record<string, JavaCallback>>): Promise<JavaObject> {
    return this.session.run((bridge, thread) => bridge.implement(thread, this, methods));
  }
}

export class ObjectReference extends Reference implements JavaObject {
  constructor(
    session: Session,
    readonly className: string,
  ) {
    super(session);
  }

  release(): void {
    this.session.release(this);
  }
}
