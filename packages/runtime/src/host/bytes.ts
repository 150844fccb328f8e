/**
 * Bytes as the operating system has them, one to a character. File names, arguments and the
 * environment travel like this, because they need not be text in any encoding.
 */
export type ByteString = string;
