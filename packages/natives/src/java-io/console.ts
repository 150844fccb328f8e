import { natives } from '@zerospot/runtime';
import { orIoException } from '../system/errors.js';

export const consoleNatives = natives('java/io/Console', {
  // Only on Windows has the console an encoding of its own.
  'encoding()Ljava/lang/String;': () => 0,
  'echo(Z)Z': ({ vm }, isOn: boolean) => orIoException(() => vm.host.files.setEcho(isOn)),
  // One bit for each standard stream.
  'ttyStatus()I': ({ vm }) =>
    [0, 1, 2].reduce((bits, stream) => bits | (+vm.host.files.isTerminal(stream) << stream), 0),
  // What earlier updates of release 17 have in its place.
  'istty()Z': ({ vm }) => vm.host.files.isTerminal(0) && vm.host.files.isTerminal(1),
});
