/** A reload that has not helped is not tried again for this long. */
const RELOAD_MILLIS = 10_000;

/** Resolves if the page may share memory. If its host sent no headers, a service worker and a reload add them. */
export async function isolate(): Promise<void> {
  if (crossOriginIsolated) return;
  if (!location.protocol.startsWith('http') || !isSecureContext) {
    throw new Error(
      'The lab must come from an https address or from localhost. In its repository, npm run lab serves it.',
    );
  }
  if (!navigator.serviceWorker || Date.now() - Number(sessionStorage.reloadedAt) < RELOAD_MILLIS) {
    throw new Error(
      'This browser gives the lab no shared memory here. Open it in an ordinary tab of its own, not in a frame or a private window.',
    );
  }
  await navigator.serviceWorker.register('isolate.js');
  await navigator.serviceWorker.ready;
  sessionStorage.reloadedAt = Date.now();
  location.reload();
  await new Promise(() => {});
}
