import type { Ref } from '@zerospot/arena';
import { ConstantTag } from '@zerospot/classfile/constants';
import { natives } from '@zerospot/runtime';
import { illegalArgument } from './conversion.js';
import { attributeBytes, methodOf, newFilledInstance, reflectAll } from './members.js';

const PARAMETER = 'java/lang/reflect/Parameter';

export const executableNatives = natives('java/lang/reflect/Executable', {
  'getParameters0()[Ljava/lang/reflect/Parameter;': (thread, object: Ref) => {
    const { vm } = thread;
    const { member, holder } = methodOf(vm, object);
    const { pool } = holder;
    const parameters = member?.attribute('MethodParameters');
    if (!parameters) return 0;
    // Loading does not check this attribute (JVMS §4.8).
    for (const { nameIndex } of parameters) {
      if (nameIndex >= pool.count) throw illegalArgument('Constant pool index out of bounds');
      if (nameIndex !== 0 && pool.tag(nameIndex) !== ConstantTag.utf8) {
        throw illegalArgument('Wrong type at constant pool index');
      }
    }
    const executable = thread.handle(object);
    return reflectAll(thread, PARAMETER, parameters, (_, { nameIndex, accessFlags }, index) =>
      newFilledInstance(thread, PARAMETER, () => ({
        name: nameIndex === 0 ? 0 : vm.strings.create(pool.utf8(nameIndex)),
        modifiers: accessFlags,
        executable: executable.ref,
        index,
      })),
    );
  },

  'getTypeAnnotationBytes0()[B': ({ vm }, object: Ref) =>
    attributeBytes(vm, methodOf(vm, object).member, 'RuntimeVisibleTypeAnnotations'),
});
