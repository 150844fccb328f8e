import { Errno, JavaError, type NativeTable, natives, type Routine } from '@zerospot/runtime';
import { failureOf, ioException, withIoException } from '../system/errors.js';
import { checkSocket, orSocketException } from '../system/sockets.js';
import { transferNatives } from './transfers.js';

function* withConnectionReset(routine: Routine<number>): Routine<number> {
  try {
    return yield* routine;
  } catch (error) {
    const { errno, message } = failureOf(error);
    if (errno !== Errno.ECONNRESET) throw ioException(message);
    throw new JavaError('sun/net/ConnectionResetException', 'Connection reset');
  }
}

/** Reading and writing a connection. Only a read tells of a reset by a class of its own. */
export const socketDispatcherNatives: NativeTable[] = [
  natives('sun/nio/ch/SocketDispatcher', transferNatives(withConnectionReset, withIoException)),
  natives('sun/nio/ch/UnixAsynchronousSocketChannelImpl', {
    'checkConnect(I)V': ({ vm }, socket: number) =>
      orSocketException(() => checkSocket(vm, socket)),
  }),
];
