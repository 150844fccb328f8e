// What a stack must offer to be held against the models. Neither interface mentions an arena.

/** A frame as plain data. Only an interpreter frame and a shark frame have locals and monitors. */
export interface FrameDescription {
  readonly type: 'entry' | 'interpreter' | 'shark' | 'fakeStub';
  readonly locals: number[];
  readonly monitors: number[];
  /** The top is last. */
  readonly operands: number[];
}

/**
 * A stack of words, as `stackProperty` tests it. Each member means what it does in a ZeroStack, and
 * an optional one is tested if it is there. What cannot be done throws a RangeError and changes nothing.
 */
export interface ValueStack {
  readonly availableWords: number;
  /** Pushes an int, which takes a word. */
  push(value: number): void;
  /** Pops an int. */
  pop(): number;
  /** The int that has `depth` words on top of it. */
  peek?(depth: number): number;
  /** Pops so many words. */
  drop?(words: number): unknown;
  /** Pops all that can be popped. */
  dropOperands?(): void;
  /** Pushes one word. It comes with `popFloat`. */
  pushFloat?(value: number): void;
  /** Pops one word. */
  popFloat?(): number;
  /** Pushes two words. It comes with `popLong`. */
  pushLong?(value: bigint): void;
  /** Pops two words. */
  popLong?(): bigint;
  /** Pushes two words. It comes with `popDouble`. */
  pushDouble?(value: number): void;
  /** Pops two words. */
  popDouble?(): number;
  /** Changes how many words the stack can hold, and keeps its contents. */
  resize?(words: number): void;
}

/** What `frameProperty` does to frames. */
export interface FrameOperations {
  /** The words that a frame takes besides its contents. By default 5, 6 and 2, as in a ZeroStack. */
  readonly headerWords?: Readonly<Record<'entry' | 'interpreter' | 'fakeStub', number>>;
  /** Builds an empty frame. */
  pushFrame(type: 'entry' | 'fakeStub'): void;
  /** Builds an interpreter frame, whose first locals are the youngest frame's last operands. */
  call(parameterWords: number, maxLocals: number): void;
  /** Removes the youngest frame with all that it holds. */
  popFrame(): void;
  /** Stores in a local of the youngest frame, which is an interpreter frame. */
  setLocal(index: number, value: number): void;
  /** The long in two locals of that frame. */
  localLong?(index: number): bigint;
  /** Gives that frame another monitor, which takes a word. */
  addMonitor(object: number): void;
  /** The frames, the oldest first. A word of a float, long or double may read as any steady number. */
  describeFrames(): FrameDescription[];
}

/** A stack of frames, as `frameProperty` tests it. Only the youngest frame's operands can be popped. */
export interface FrameStack extends ValueStack, FrameOperations {}
