import type { Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import { natives } from '@zerospot/runtime';
import { accountName, ownIds } from '../system/accounts.js';
import { platformString } from '../system/environment.js';
import { setFields } from '../system/fields.js';

export const unixSystemNatives = natives('com/sun/security/auth/module/UnixSystem', {
  'getUnixInfo()V': ({ vm }, self: Ref) => {
    const [uid = -1n] = ownIds(vm.host, 'Uid');
    const [gid = -1n] = ownIds(vm.host, 'Gid');
    const groupIds = ownIds(vm.host, 'Groups');
    const groups = vm.objects.newArray(vm.klasses.primitive(BasicType.long), groupIds.length);
    vm.arena.i64.set(groupIds, (groups + ArrayField.elements) / 2);
    const name = accountName(vm.host, 'passwd', Number(uid));
    setFields(vm, self, { uid, gid, groups, username: name ? platformString(vm, name) : 0 });
  },
});
