// Never disposes its VM, and must still exit.
import { createVm } from 'zerospot';

const Guest = (await createVm({ classPath: process.argv[2] })).class('Guest');
await Guest.call('startSpinningDaemon');
await Guest.call('startSpinningDaemon');
// Nobody waits for a toString that printing has given up on.
String(await Guest.call('printedNever'));
await Guest.call('printLater', 'thread ended');
console.log('script ended');
