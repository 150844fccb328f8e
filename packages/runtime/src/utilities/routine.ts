/** Why a routine stopped before its end. */
export enum Suspension {
  /** It built an EntryFrame: run Java until that frame is returned to. */
  call,
  /** It goes on when its thread is next scheduled, which for a blocked thread is after a wake-up. */
  reschedule,
}

/**
 * Runtime code that may call Java or block. The heap may be collected wherever one yields, so a
 * reference that lives across a `yield*` needs a Handle.
 */
export type Routine<Result = void> = Generator<Suspension, Result, void>;
