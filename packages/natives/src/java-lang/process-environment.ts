import { natives } from '@zerospot/runtime';
import { Environment, newBytes } from '../system/environment.js';

export const processEnvironmentNatives = natives('java/lang/ProcessEnvironment', {
  'environ()[[B': ({ vm }) => {
    const namesAndValues = [...vm.attachment(Environment).variables].flat();
    const byteArray = vm.objects.klassOf(newBytes(vm, ''));
    return vm.objects.newObjectArray(
      byteArray,
      namesAndValues.map((bytes) => newBytes(vm, bytes)),
    );
  },
});
