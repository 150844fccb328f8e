/** A backend from outside cannot be loaded, or has failed. The `cause` is what it threw. */
export class BackendError extends Error {
  override readonly name = 'BackendError';
}
