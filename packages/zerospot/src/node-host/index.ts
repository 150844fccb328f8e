export { NodeHost, type NodeHostOptions } from './node-host.js';
