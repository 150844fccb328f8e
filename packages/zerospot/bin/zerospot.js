#!/usr/bin/env -S node --v8-pool-size=0 --
// Without `--`, Node would take an `--env-file` among the Java program's arguments for its own.
// The pool size of 0 leaves a core to the VM. V8's usual four threads would crowd it out of two.
// npm links a command only if its file exists at install time, which is before the build.
require('../dist/start.cjs');
