// Where each Worker begins.
import { workerData } from 'node:worker_threads';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { runOSThread } from '@zerospot/runtime';
import { withShark } from '@zerospot/shark';
import { guard } from './backend-guard.js';
import { importFactory } from './backend-module.js';
import { loadBuiltInBackend } from './backends.js';
import { GateField, type WorkerBackend, type WorkerData } from './os-threads.js';

async function load(backend: WorkerBackend): Promise<InterpreterFactory> {
  if (!('href' in backend)) return loadBuiltInBackend(backend.name, backend.options);
  const { href, label } = backend;
  const url = new URL(href);
  return guard({ factory: await importFactory(url, label), label, url });
}

async function main({ start, backend, hasShark, gate }: WorkerData): Promise<void> {
  let isLoading = true;
  const leaveGate = (): void => {
    if (isLoading) Atomics.sub(gate, GateField.loading, 1);
    isLoading = false;
    Atomics.notify(gate, GateField.loading);
  };
  Atomics.add(gate, GateField.loading, 1);
  try {
    if (Atomics.load(gate, GateField.isExiting)) return;
    const plain = await load(backend);
    const factory = hasShark ? withShark(plain) : plain;
    runOSThread(start, (arena) => {
      const interpreter = factory(arena);
      leaveGate();
      return interpreter;
    });
  } finally {
    leaveGate();
  }
}

void main(workerData as WorkerData);
