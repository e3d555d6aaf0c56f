/** The page has an origin of its own, so that `'self'` means the built renderer and no other file. */
import { protocol } from 'electron';
import { extname, join } from 'node:path';

const SCHEME = 'kumiki';
export const PAGE_URL = `${SCHEME}://app/index.html`;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "worker-src 'self'",
  // Dialogs add a style element to lock scrolling. No style can load anything from outside.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = { 'Content-Security-Policy': POLICY, 'X-Content-Type-Options': 'nosniff' };
const EXTENSIONS = new Set(['.html', '.js', '.css', '.svg', '.woff2']);
/** Chromium's net::ERR_FILE_NOT_FOUND. */
const NOT_FOUND = -6;

/** Must be called before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/**
 * Chromium reads the files itself. `protocol.handle` would load all of Node's fetch and pass every
 * byte through this process, and `protocol.registerSource` is newer than Electron 41.
 */
export function servePage(folder: string): void {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- See above.
  protocol.registerFileProtocol(SCHEME, ({ url }, answer) => {
    // The parser has resolved every `..`, and nothing is decoded after it.
    const path = join(folder, new URL(url).pathname);
    answer(EXTENSIONS.has(extname(path)) ? { path, headers: HEADERS } : { error: NOT_FOUND });
  });
}
