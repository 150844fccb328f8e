// A Host's paths have one root, as Linux's do. On Windows the drives lie just below it: `C:\Users` is
// `/C:/Users`, as in a `file:` URL, and `\\server\share` is `/UNC:/server/share`.

const DRIVE = /^\/?([a-z]|UNC):(\/|$)/i;

/** A path as a user of Windows may write it, in the form that has one root. A relative one stays relative. */
export function rootedPath(path: string): string {
  const tidy = path
    .replace(/^\\\\\?\\(?=[a-z]:)/i, '')
    .replace(/^\\\\(\?\\UNC\\)?(?=[^\\])/, 'UNC:/')
    .replace(/[\\/]+/g, '/')
    .replace(DRIVE, (_, drive: string) => `/${drive.toUpperCase()}:/`);
  return tidy.length > 1 && tidy.endsWith('/') ? tidy.slice(0, -1) : tidy;
}

/** A path that has one root, as users see it on Windows: `/C:/Users` is `C:/Users`. */
export function drivePath(rooted: string): string {
  return rooted.startsWith('/') ? rooted.replace(DRIVE, '$1:/') : rooted;
}
