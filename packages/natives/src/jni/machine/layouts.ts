/** The records that generated code and the runtime share. They lie in C's heap; offsets are in bytes. */

/** One for each OS thread that runs C for Java. Its address is that thread's `JNIEnv *`. */
export const enum Mailbox {
  /** JNI's table of functions. */
  functions = 0,
  vm = 8,
  /** The next in `VmBlock.arrivals`. */
  next = 16,
  /** The base of its thread-local storage, and where errno lies in that. */
  threadPointer = 24,
  errnoLocation = 32,
  /** Where C has stopped, and where the VM thread has while it runs this thread's C. */
  nativeSp = 40,
  vmSp = 48,
  /** A Turn. */
  turn = 56,
  /** 1 while the VM thread runs this thread's C. */
  isBorrowed = 60,
  /** Counts the beginnings and the ends of such runs, so it is odd during one. */
  borrowings = 64,
  /** The value of `borrowings` when a recall was last sent. */
  recalled = 68,
  /** 1 for a thread of C's own that the VM has not yet heard of. */
  isNew = 72,
  /** How often the destructor of its thread-local key has run. */
  exitRounds = 76,
  /** How long C last ran on its own thread, by the processor's time stamp counter. */
  ticks = 80,

  /** From C: a Request, and the address of the arguments that it has put on the stack. */
  request = 88,
  errno = 92,
  stackArguments = 96,
  /** To C: a Command, or else a signature handler to call, and what that needs. */
  command = 104,
  function = 112,
  resultHandler = 120,
  stackWords = 128,

  /** Both ways: rdi, rsi, rdx, rcx, r8, r9 and rax; xmm0 to xmm7; and rax, rdx, xmm0 and xmm1. */
  integers = 136,
  floats = 192,
  results = 256,

  /** Of a crash. */
  signal = 288,
  faultPc = 296,
  faultAddress = 304,
  /** Of a recall: its `ucontext_t`, its `siginfo_t`, and what the kernel says that C was doing. */
  context = 312,
  signalInfo = 320,
  reportLength = 448,
  report = 456,
  reportEnd = 760,
  /** The VmBlock of the stub that C has called. */
  calledVm = reportEnd,

  /** A word for each argument, of which JVMS §4.3.3 allows 255. The rest are stacks for signals. */
  words = 768,
  end = 4096,
  alternateStack = end,
  stackBytes = 0x8000,
  size = end + 2 * stackBytes,
}

/** What the `JavaVM *` of a VM points to. It is never freed, since C may keep the pointer. */
export const enum VmBlock {
  /** The tables of the invocation interface and of JNI. */
  functions = 0,
  environmentFunctions = 8,
  /** The Mailboxes of threads that C has made, and that wait for a Java thread. */
  arrivals = 16,
  /** Of the VM thread. */
  threadPointer = 24,
  processId = 32,
  threadId = 36,
  /** Its `syscall` file in /proc. */
  reportFile = 40,
  /** An eventfd that C rings when it stops on its own thread. -1 once the VM has ended. */
  doorbell = 44,
  newestVersion = 48,
  size = 56,
}

/** What a Mailbox's own thread is doing. */
export const enum Turn {
  /** It runs C. */
  running,
  /** It sleeps. */
  asleep,
  /** It wakes now and then, to see that the VM thread is not stuck in C that it has borrowed. */
  watching,
  /** It watches for one more period, in which it sees a run that began as it dozed off. So `borrow` needs no fence. */
  drowsy,
}

/** Why C has stopped. A number from 0 on is the index of a JNI function that it has called. */
export const enum Request {
  /** It has not: it is still running on its own thread. */
  none = -1,
  returned = -2,
  crashed = -3,
  recalled = -4,
  attach = -5,
  attachAsDaemon = -6,
  detach = -7,
  /** Plus the number of an upcall stub. */
  upcall = 256,
}

/** How C is to go on from a request, unless by a further call. */
export const enum Command {
  /** Return `Mailbox.results`. */
  answer,
  /** The same, and free the Mailbox. */
  dismiss,
}

/** The results of JNI's functions that can fail with no exception. */
export const enum Status {
  ok = 0,
  error = -1,
  detached = -2,
  badVersion = -3,
  vmExists = -5,
}

/** Linux's `ucontext_t` on x86-64. */
export const enum Context {
  alternateStack = 16,
  rbx = 128,
  rax = 144,
  rsp = 160,
  rip = 168,
  signalMask = 296,
}

/** Linux's numbers on x86-64. */
export const enum Syscall {
  write = 1,
  sigprocmask = 14,
  pread = 17,
  sigaltstack = 131,
  gettid = 186,
  futex = 202,
  queueSignal = 297,
}

/** The operations of futex(2), in their private form. */
export const enum Futex {
  wait = 128,
  wake = 129,
}
