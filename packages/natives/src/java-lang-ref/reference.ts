import type { Ref } from '@zerospot/arena';
import { ObjectField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  type Intrinsic,
  intrinsic,
  javaField,
  natives,
  PENDING_REFERENCES,
} from '@zerospot/runtime';

const referentField = javaField('java/lang/ref/Reference', 'referent');

const refersTo: Intrinsic = {
  ...intrinsic(
    MethodKind.refersTo,
    ({ vm }, self: Ref, object: Ref) => referentField.get(vm, self) === object,
    ObjectField.first,
  ),
  isApplicable: (vm) => referentField.resolve(vm).offset === ObjectField.first,
};

export const referenceNatives = [
  natives('java/lang/ref/Reference', {
    'refersTo0(Ljava/lang/Object;)Z': refersTo,
    'clear0()V': ({ vm }, self: Ref) => referentField.set(vm, self, 0),
    'hasReferencePendingList()Z': ({ vm }) => vm.heap.pendingReferences !== 0,
    'getAndClearReferencePendingList()Ljava/lang/ref/Reference;': ({ vm }) => {
      const list = vm.heap.pendingReferences;
      vm.heap.pendingReferences = 0;
      return list;
    },
    *'waitForReferencePendingList()V'(thread) {
      const { heap, waitQueues } = thread.vm;
      while (heap.pendingReferences === 0) yield* waitQueues.wait(thread, PENDING_REFERENCES);
    },
  }),
  natives('java/lang/ref/PhantomReference', { 'refersTo0(Ljava/lang/Object;)Z': refersTo }),
];
