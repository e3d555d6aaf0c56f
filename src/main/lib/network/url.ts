/** An IPv6 address comes without its brackets. */
export const hostnameOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

/** Of an http or https address. */
export const portOf = (url: URL): number =>
  Number(url.port || (url.protocol === 'http:' ? 80 : 443));
