import type { Login } from './settings';

export interface Registry {
  /** Its credentials are for this address, and what lies below it. */
  url: URL;
  header: string;
}

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export const portOf = (url: URL): number =>
  Number(url.port || (url.protocol === 'http:' ? 80 : 443));

/** A login has no scheme. It is sent in the clear only where the settings name such an address. */
export function registriesOf({ scope, header }: Login, addresses: string[]): Registry[] {
  if (!URL.canParse(`https:${scope}`)) return [];
  const plain = new URL(`http:${scope}`);
  const isPlain = addresses.some(
    (one) => URL.canParse(one) && new URL(one).origin === plain.origin,
  );
  const url = isPlain ? plain : new URL(`https:${scope}`);
  // Yarn's default registry is another name for npm's, and Yarn sends it the same token.
  const twins =
    url.href === 'https://registry.npmjs.org/' ? [new URL('https://registry.yarnpkg.com/')] : [];
  return [url, ...twins].map((one) => ({ url: one, header }));
}
