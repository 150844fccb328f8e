// Where each Worker begins.
import { workerData } from 'node:worker_threads';
import { runOSThread } from '@zerospot/runtime';
import { loadBackend } from './backends.js';
import type { WorkerData } from './os-threads.js';

const { start, backend, options } = workerData as WorkerData;
void loadBackend(backend, options).then((interpreter) => runOSThread(start, interpreter));
