import { createReadStream, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.txt': 'text/plain',
};

/** Serves the files that lie directly in a folder, to this machine alone. */
export function serveFolder(folder, port, headers = {}) {
  const server = createServer(({ url }, response) => {
    const name = url.replace(/\?.*/, '').slice(1) || 'index.html';
    if (!readdirSync(folder).includes(name)) return response.writeHead(404).end();
    const type = TYPES[extname(name)]?.concat('; charset=utf-8') ?? 'application/octet-stream';
    response.writeHead(200, { 'Content-Type': type, ...headers });
    pipeline(createReadStream(join(folder, name)), response, () => {});
  });
  return new Promise((resolve, reject) => {
    server.on('error', reject).listen(port, '127.0.0.1', () => resolve(server));
  });
}
