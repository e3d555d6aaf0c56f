import { readFile } from 'node:fs/promises';
import tls from 'node:tls';
import { messageOf } from '../../../shared/errors';

/** Electron's Node has these, and the older Node that the types describe does not. */
interface Authorities {
  getCACertificates: (type: 'default' | 'system') => string[];
  setDefaultCACertificates: (certificates: string[]) => void;
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** By NODE_EXTRA_CA_CERTS, which the window learns from the shell only after it has opened. */
const trusted = new Map<string | undefined, Promise<void>>();

/**
 * A company's proxy or gateway has a certificate that only the system knows, and Node trusts its
 * own list. Electron reads NODE_EXTRA_CA_CERTS only as it starts, and in the packaged app not at
 * all. Parsing them all takes a fifth of a second, so this is called before a request, not at the start.
 */
export async function trustSystemCertificates(): Promise<void> {
  if (!process.versions.electron) return;
  const file = process.env.NODE_EXTRA_CA_CERTS;
  if (!trusted.has(file)) trusted.set(file, trustWith(file));
  await trusted.get(file);
}

async function trustWith(file: string | undefined): Promise<void> {
  const authorities = tls as unknown as Authorities;
  const trust = (more: string[]): void =>
    authorities.setDefaultCACertificates([...authorities.getCACertificates('default'), ...more]);
  try {
    trust(authorities.getCACertificates('system'));
    if (file) trust((await readFile(file, 'utf8')).match(CERTIFICATE) ?? []);
  } catch (error) {
    const problem = "Could not read the system's certificates, or NODE_EXTRA_CA_CERTS";
    process.emitWarning(`${problem}: ${messageOf(error)}`, 'KumikiWarning');
  }
}
