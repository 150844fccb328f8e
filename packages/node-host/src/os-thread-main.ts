// Where each Worker begins.
import { workerData } from 'node:worker_threads';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { runOSThread } from '@zerospot/runtime';
import { guard } from './backend-guard.js';
import { importFactory } from './backend-module.js';
import { loadBuiltInBackend } from './backends.js';
import type { WorkerBackend, WorkerData } from './os-threads.js';

async function load(backend: WorkerBackend): Promise<InterpreterFactory> {
  if (!('href' in backend)) return loadBuiltInBackend(backend.name, backend.options);
  const { href, label } = backend;
  const url = new URL(href);
  return guard({ factory: await importFactory(url, label), label, url });
}

const { start, backend } = workerData as WorkerData;
void load(backend).then((interpreter) => runOSThread(start, interpreter));
