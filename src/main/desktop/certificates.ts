import { readFile } from 'node:fs/promises';
import tls from 'node:tls';
import type { Log } from './log';

/** Electron's Node has these, and the older Node that the types describe does not. */
interface Authorities {
  getCACertificates: (type: 'default' | 'system') => string[];
  setDefaultCACertificates: (certificates: string[]) => void;
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/**
 * A company's proxy or gateway has a certificate that only the system knows, and Node trusts its
 * own list. It reads NODE_EXTRA_CA_CERTS only as it starts, and in the packaged app not at all.
 */
export async function trustSystemCertificates(log: Log): Promise<void> {
  const authorities = tls as unknown as Authorities;
  const trust = (more: string[]): void =>
    authorities.setDefaultCACertificates([...authorities.getCACertificates('default'), ...more]);
  const file = process.env.NODE_EXTRA_CA_CERTS;
  try {
    trust(authorities.getCACertificates('system'));
    if (file) trust((await readFile(file, 'utf8')).match(CERTIFICATE) ?? []);
  } catch (error) {
    log.error("Could not read the system's certificates, or NODE_EXTRA_CA_CERTS", error);
  }
}
