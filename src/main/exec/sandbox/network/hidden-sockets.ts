import { basename, delimiter, dirname, join, relative, sep } from 'node:path';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { realPaths } from '../../../lib/paths';
import type { Environment } from '../../environment/environment';
import { listHostSockets } from './host-sockets';

const TEMP_FOLDERS = ['/tmp', '/var/tmp'];
const RUNTIME_FOLDERS = ['/run', '/var/run', '/mnt/wsl', '/mnt/wslg'];

export interface Layout {
  /** Folders that hold what other members make. */
  private: string[];
  /** What every sandbox must be able to read, wherever it lies. */
  needed: string[];
}

interface View {
  filesystem: FilesystemConfig;
  /** What this sandbox must be able to read, beside what it writes. */
  own?: string[];
}

const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder + sep);

const deepest = (folders: string[], path: string): string =>
  folders.reduce((best, one) => (isWithin(path, one) && one.length > best.length ? one : best), '');

/**
 * Keeps the host's Unix sockets from sandboxes where the kernel cannot, as a read-only mount stops no
 * connection. The folders where sockets are usually made are hidden whole, which also holds for
 * those made later. Any other socket is covered by itself.
 */
export class HiddenSockets {
  readonly #seen = new Set<string>();

  constructor(
    private readonly layout: Layout,
    /** The folder of the sockets that are meant for sandboxes. */
    private readonly shared: string,
    private readonly env: Environment,
  ) {}

  /** Rises when a socket has appeared that a running sandbox would reach. */
  async revision(view: View): Promise<number> {
    await this.mounts(view);
    return this.#seen.size;
  }

  /** Arguments for bubblewrap: before the library's mounts, after them, and at the very end. */
  async mounts(view: View): Promise<{ first: string[]; after: string[]; last: string[] }> {
    const { allowWrite, allowRead = [], denyRead } = view.filesystem;
    const { hidden, shown } = await this.#folders([...(view.own ?? []), ...allowWrite]);
    const denied = await realPaths(denyRead);
    // A denied folder hides nothing in a part of it that is shown again.
    const reopened = await realPaths([...allowRead, ...allowWrite]);
    const exposed = (await listHostSockets()).filter(
      ({ path, isForeign }) =>
        deepest(hidden, path).length <= deepest(shown, path).length &&
        deepest(denied, path).length <= deepest(reopened, path).length &&
        !isWithin(path, this.shared) &&
        // A sandbox made that one, maybe this very sandbox.
        !(isForeign && deepest(allowWrite, path)),
    );
    for (const { id } of exposed) this.#seen.add(id);

    const outerFirst = [...hidden, ...shown].sort((a, b) => a.length - b.length);
    return {
      first: outerFirst.flatMap((path) =>
        hidden.includes(path) ? ['--tmpfs', path] : ['--ro-bind-try', path, path],
      ),
      after: [...new Set(exposed.map(({ path }) => path))].flatMap((path) => [
        ...['--ro-bind', '/dev/null', path],
      ]),
      last: hidden
        .filter((path) => !deepest(allowWrite, path) && !deepest(denied, path))
        .flatMap((path) => ['--remount-ro', path]),
    };
  }

  async #folders(own: string[]): Promise<{ hidden: string[]; shown: string[] }> {
    const { PATH = '', XDG_RUNTIME_DIR = '/run' } = this.env;
    const temps = await realPaths(TEMP_FOLDERS);
    const hidden = await realPaths([
      ...TEMP_FOLDERS,
      ...RUNTIME_FOLDERS,
      XDG_RUNTIME_DIR,
      ...this.layout.private,
    ]);
    // The programs in a `bin` use what lies beside it. Nix and fnm keep theirs under /run.
    const programs = PATH.split(delimiter).flatMap((path) =>
      basename(path) === 'bin' ? [path, dirname(path)] : [path],
    );
    const named = [...this.layout.needed, this.shared, ...own, ...programs];
    const shown = [...named, ...(await realPaths(named))].flatMap((path) => {
      const folder = deepest(hidden, path);
      if (!folder || folder === path) return [];
      // A project in /tmp keeps its neighbours: all of the folder there that holds it.
      const [top = ''] = relative(folder, path).split(sep);
      return temps.includes(folder) ? join(folder, top) : path;
    });
    // Within one that is shown already, a link could lead the mount astray.
    const outermost = [...new Set(shown)].filter(
      (path) => deepest(shown, dirname(path)).length < deepest(hidden, path).length,
    );
    return { hidden, shown: outermost };
  }
}
