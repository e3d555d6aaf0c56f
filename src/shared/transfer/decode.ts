import { importRefusal } from './plan';

/** The text of a file to import. */
export function decodeImport(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw importRefusal('the file is not UTF-8 text. Save it as UTF-8');
  }
}
