/** Thrown by the harness's own code, to be thrown on in Java as a class of `java.lang`. */
export class JavaException extends Error {
  readonly className: string;

  constructor(simpleName: string, message?: string) {
    super(message);
    this.className = `java/lang/${simpleName}`;
  }
}
