import { MethodKind } from '@zerospot/interpreter/constants';
import { intrinsic, natives } from '@zerospot/runtime';

const STRING = 'java/lang/String';
const BUILDER = 'java/lang/AbstractStringBuilder';

const appends = (className: string) =>
  natives(className, {
    [`append(C)L${className};`]: intrinsic(MethodKind.builderAppendChar),
    [`append(L${STRING};)L${className};`]: intrinsic(MethodKind.builderAppendString),
  });

/** Methods that are not native, but which take a third of a typical application's bytecodes. */
export const textIntrinsics = [
  natives(STRING, {
    'length()I': intrinsic(MethodKind.stringLength),
    'charAt(I)C': intrinsic(MethodKind.stringCharAt),
    'equals(Ljava/lang/Object;)Z': intrinsic(MethodKind.stringEquals),
    'hashCode()I': intrinsic(MethodKind.stringHashCode),
    'startsWith(Ljava/lang/String;I)Z': intrinsic(MethodKind.stringStartsWith),
  }),
  appends(BUILDER),
  appends('java/lang/StringBuilder'),
  natives('java/lang/StringLatin1', {
    'indexOf([BII)I': intrinsic(MethodKind.latin1IndexOfChar),
    'lastIndexOf([BII)I': intrinsic(MethodKind.latin1LastIndexOfChar),
    'indexOf([BI[BII)I': intrinsic(MethodKind.latin1IndexOf),
    'compareTo([B[BII)I': intrinsic(MethodKind.latin1CompareTo),
    'inflate([BI[CII)V': intrinsic(MethodKind.latin1Inflate),
    'inflate([BI[BII)V': intrinsic(MethodKind.latin1Inflate),
  }),
  natives('java/lang/StringUTF16', {
    'compress([CI[BII)I': intrinsic(MethodKind.utf16Compress),
    'compress([BI[BII)I': intrinsic(MethodKind.utf16Compress),
    'getChar([BI)C': intrinsic(MethodKind.utf16GetChar),
    'putChar([BII)V': intrinsic(MethodKind.utf16PutChar),
  }),
  natives('java/lang/StringCoding', { 'hasNegatives([BII)Z': intrinsic(MethodKind.hasNegatives) }),
];

/** What release 21 calls in place of `indexOf` with three arguments, and of `hasNegatives`. */
export const textIntrinsics21 = [
  natives('java/lang/StringLatin1', {
    'indexOf([BIII)I': intrinsic(MethodKind.latin1IndexOfCharBefore),
  }),
  natives('java/lang/StringCoding', {
    'countPositives([BII)I': intrinsic(MethodKind.countPositives),
  }),
];
