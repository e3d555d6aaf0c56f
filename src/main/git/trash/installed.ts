/** Tells the files that a package manager put in place from those that a person did. */
import { readdir, readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { unlessMissing } from '../../store/errors';
import { rawPath } from '../names';
import { entryAt } from '../paths';
import { digestOf } from '../../lib/digest';

/** What npm, pnpm and the two Yarns write into `node_modules` when an install is over. */
const INSTALL_RECORDS = [
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-integrity',
  '.yarn-state.yml',
];
/** How long after its manifest a package's last file may be written, as by a build of an addon. */
const INSTALL_MS = 10 * 60_000;
const PACKAGE = /^(.*\/)?node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/;
const MANAGERS_OWN =
  /(^|\/)node_modules\/(\.bin\/[^/]+|\.pnpm\/lock\.yaml|\.pnpm-workspace-state[^/]*)$/;

/** What `venv`, virtualenv and uv make, and no package records. */
const SCAFFOLD =
  /^(pyvenv\.cfg|\.gitignore|\.lock|CACHEDIR\.TAG|bin\/((de)?activate[^/]*|python[\d.]*|pydoc\.bat)|lib\/[^/]+\/site-packages\/(_virtualenv\.(py|pth)|[^/]+\.dist-info\/RECORD))$/i;

/** Names are raw, and relative to `root`. */
export class Installed {
  readonly #times = new Map<string, Promise<number>>();
  readonly #records = new Map<string, Promise<Map<string, string>>>();

  constructor(private readonly root: string) {}

  /** A file of an npm package that nothing has written to since the package was unpacked. */
  async byNpm(name: string, modified: number): Promise<boolean> {
    const top = /^(.*?\/)??node_modules\//.exec(name)?.[0];
    if (top === undefined) return false;
    const times = await Promise.all(INSTALL_RECORDS.map((file) => this.#timeOf(top + file)));
    if (INSTALL_RECORDS.includes(name.slice(top.length)) || MANAGERS_OWN.test(name)) return true;
    const unpacked = await this.#timeOf(`${PACKAGE.exec(name)?.[0] ?? top}/package.json`);
    return modified <= Math.min(Math.max(...times), unpacked + INSTALL_MS);
  }

  /** A file of the virtual environment `venv` that has the digest which its package recorded. */
  async byPip(venv: string, name: string): Promise<boolean> {
    if (SCAFFOLD.test(name.slice(venv.length + 1))) return true;
    if (!this.#records.has(venv)) this.#records.set(venv, this.#readRecords(venv));
    const recorded = (await this.#records.get(venv))?.get(name);
    if (recorded === undefined) return false;
    return recorded === (await digestOf(rawPath(this.root, name), 'sha256')).toString('base64url');
  }

  /** -Infinity if there is no such file. */
  #timeOf(name: string): Promise<number> {
    const time =
      this.#times.get(name) ??
      entryAt(rawPath(this.root, name)).then((entry) => entry?.mtimeMs ?? -Infinity);
    this.#times.set(name, time);
    return time;
  }

  async #readRecords(venv: string): Promise<Map<string, string>> {
    const namesIn = async (folder: string): Promise<string[]> =>
      (await unlessMissing(readdir(rawPath(this.root, folder), 'latin1'))) ?? [];
    const digests = new Map<string, string>();
    for (const python of await namesIn(`${venv}/lib`)) {
      const site = `${venv}/lib/${python}/site-packages`;
      for (const info of (await namesIn(site)).filter((name) => name.endsWith('.dist-info'))) {
        const record = readFile(rawPath(this.root, `${site}/${info}/RECORD`), 'latin1');
        const text = (await unlessMissing(record)) ?? '';
        for (const [, path = '', digest = ''] of text.matchAll(/^"?(.*?)"?,sha256=([\w-]+),/gm)) {
          digests.set(posix.join(site, path), digest);
        }
      }
    }
    return digests;
  }
}
