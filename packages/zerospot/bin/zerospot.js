#!/usr/bin/env -S node --disable-wasm-trap-handler --
// Without `--`, Node would take an `--env-file` among the Java program's arguments for its own.
// With its trap handler, it would reserve 10 GiB of address space for an arena of 2.
// npm links a command only if its file exists at install time, which is before the build.
require('../dist/start.cjs');
