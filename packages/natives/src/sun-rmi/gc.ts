import { CollectionStatistics, natives } from '@zerospot/runtime';

export const rmiNatives = natives('sun/rmi/transport/GC', {
  // The time since every object was last looked at, which only a full collection does.
  'maxObjectInspectionAge()J': ({ vm }) => {
    const { last } = vm.attachment(CollectionStatistics).full;
    return BigInt(Math.floor(vm.uptimeMillis - (last?.endMillis ?? 0)));
  },
});
