/** A slow call that goes on while the VM runs. Its channel is reported ready once it has an outcome. */
export interface Job<Result> {
  readonly channel: number;
  /** Only carries the type. */
  readonly result?: Result;
}
