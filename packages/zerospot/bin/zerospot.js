#!/usr/bin/env -S node --
// Without `--`, Node would take an `--env-file` among the Java program's arguments for its own.
// npm links a command only if its file exists at install time, which is before the build.
require('../dist/start.cjs');
