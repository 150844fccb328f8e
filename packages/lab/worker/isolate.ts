/**
 * A service worker. The arena is shared memory, which a browser gives only to a page that is sent
 * with two headers. This adds them, for the hosts that cannot.
 */
const scope = self as unknown as ServiceWorkerGlobalScope;

async function withHeaders(request: Request): Promise<Response> {
  const response = await fetch(request);
  // A redirect is opaque, and the request that follows it comes here too.
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set('Cross-Origin-Opener-Policy', 'same-origin');
  headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
  return new Response(response.body, {
    status: response.status,
    statusText: response.statusText,
    headers,
  });
}

scope.addEventListener('install', () => void scope.skipWaiting());
scope.addEventListener('fetch', (event) => {
  // Other pages may lie in or under the lab's folder, and they are left as they are.
  const path = new URL(event.request.url).pathname.slice(
    new URL(scope.registration.scope).pathname.length,
  );
  if (/^(index(\.html)?|worker-\w+\.js)?$/.test(path))
    event.respondWith(withHeaders(event.request));
});
