import { StringField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { type Intrinsic, intrinsic, natives, type Universe } from '@zerospot/runtime';

const STRING = 'java/lang/String';
const BUILDER = 'java/lang/AbstractStringBuilder';

/** Whether the fields lie where the entries look. Updates of the JDK have added fields before. */
function hasKnownLayout({ dictionary }: Universe): boolean {
  const lies = (className: string, name: string, offset: StringField): boolean =>
    dictionary.bootClass(className).findField(name)?.offset === offset;
  return (
    [STRING, BUILDER].every(
      (name) => lies(name, 'value', StringField.value) && lies(name, 'coder', StringField.coder),
    ) &&
    lies(STRING, 'hash', StringField.hash) &&
    lies(BUILDER, 'count', StringField.count)
  );
}

const text = (kind: MethodKind): Intrinsic => ({
  ...intrinsic(kind),
  isApplicable: hasKnownLayout,
});

const appends = (className: string) =>
  natives(className, {
    [`append(C)L${className};`]: text(MethodKind.builderAppendChar),
    [`append(L${STRING};)L${className};`]: text(MethodKind.builderAppendString),
  });

/** Methods that are not native, but which take a third of a typical application's bytecodes. */
export const textIntrinsics = [
  natives(STRING, {
    'length()I': text(MethodKind.stringLength),
    'charAt(I)C': text(MethodKind.stringCharAt),
    'equals(Ljava/lang/Object;)Z': text(MethodKind.stringEquals),
    'hashCode()I': text(MethodKind.stringHashCode),
    'startsWith(Ljava/lang/String;I)Z': text(MethodKind.stringStartsWith),
  }),
  appends(BUILDER),
  appends('java/lang/StringBuilder'),
  natives('java/lang/StringLatin1', {
    'indexOf([BII)I': text(MethodKind.latin1IndexOfChar),
    'lastIndexOf([BII)I': text(MethodKind.latin1LastIndexOfChar),
    'indexOf([BI[BII)I': text(MethodKind.latin1IndexOf),
    'compareTo([B[BII)I': text(MethodKind.latin1CompareTo),
    'inflate([BI[CII)V': text(MethodKind.latin1Inflate),
    'inflate([BI[BII)V': text(MethodKind.latin1Inflate),
  }),
  natives('java/lang/StringUTF16', {
    'compress([CI[BII)I': text(MethodKind.utf16Compress),
    'compress([BI[BII)I': text(MethodKind.utf16Compress),
    'getChar([BI)C': text(MethodKind.utf16GetChar),
    'putChar([BII)V': text(MethodKind.utf16PutChar),
  }),
  natives('java/lang/StringCoding', { 'hasNegatives([BII)Z': text(MethodKind.hasNegatives) }),
];
