import { natives, nothingToDo } from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';

/** How a channel that is being closed gets other threads out of their system calls. */
export const nativeThreadNatives = natives('sun/nio/ch/NativeThread', {
  'init()V': nothingToDo,
  'supportPendingSignals0()Z': () => false,
  'current()J': (thread) => BigInt(thread.id),

  'signal(J)V': ({ vm }, id: bigint) => {
    const target = vm.threads.list.get(Number(id));
    if (target) vm.attachment(Channels).signal(target);
  },
});
