/**
 * A file name need not be UTF-8. Here such a name is held as a "raw" string with one character a
 * byte, which can be compared, split and given back to git or the file system unchanged.
 */

/** The fields of git's `-z` output. */
export function rawFields(bytes: Buffer): string[] {
  return bytes.toString('latin1').split('\0').slice(0, -1);
}

/** Input for git's `-z --stdin`. */
export const textInput = (names: string[]): string => names.map((name) => `${name}\0`).join('');

export function rawInput(names: string[]): Buffer {
  return Buffer.from(textInput(names), 'latin1');
}

export function rawPath(folder: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
}

/** Good to show, but not always to open. */
export function shown(name: string): string {
  return Buffer.from(name, 'latin1').toString();
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(name: string): string[] {
  return Array.from(name.matchAll(/\/(?!$)/g), ({ index }) => name.slice(0, index));
}

/** A record of `ls-files --stage` or `ls-tree`: the name that follows its tab, then the fields before it. */
export function splitRecord(record: string): [name: string, ...fields: string[]] {
  const tab = record.indexOf('\t');
  return [record.slice(tab + 1), ...record.slice(0, tab).split(/ +/)];
}
