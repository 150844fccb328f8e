import type { Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import { natives } from '@zerospot/runtime';
import { platformString } from '../system/environment.js';
import { setFields } from '../system/fields.js';

export const unixSystemNatives = natives('com/sun/security/auth/module/UnixSystem', {
  'getUnixInfo()V': ({ vm }, self: Ref) => {
    const { userIds, groupIds, supplementaryGroups, userName } = vm.host.platform();
    const [uid, gid] = [BigInt(userIds[0]), BigInt(groupIds[0])];
    const groups = vm.objects.newArray(
      vm.klasses.primitive(BasicType.long),
      supplementaryGroups.length,
    );
    vm.arena.i64.set(supplementaryGroups.map(BigInt), (groups + ArrayField.elements) / 2);
    setFields(vm, self, {
      uid,
      gid,
      groups,
      username: userName ? platformString(vm, userName) : 0,
    });
  },
});
