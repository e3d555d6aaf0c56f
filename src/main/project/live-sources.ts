import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf } from '../../shared/errors';
import { coalesced } from '../lib/concurrency';
import { type Stop, thenLook, watchAll, watchFolder } from '../store/watch';
import type { Sources } from './in-effect';
import { foldersDownTo } from './folder';
import { readRemembered, rememberedDir } from './remembered';
import { readProject } from './settings';
import { KUMIKI_FILE } from './kumiki-file';
import { trustDir } from './trust';

type Where = Parameters<typeof readProject>[0];

export async function readSources(where: Where): Promise<Sources> {
  const [settings, project, remembered] = await Promise.all([
    where.home.readSettings(),
    readProject(where),
    readRemembered(where.home, where.repo),
  ]);
  return { settings, project, remembered };
}

/**
 * The sources as they are now. While the repository's settings are damaged, or changed and not yet
 * trusted, the last that counted stay: an edit must not leave a running team without its check.
 */
export class LiveSources {
  #onChange?: () => void;
  #onProblem?: (text: string) => void;
  #problem?: string;

  constructor(
    private readonly where: Where,
    public current: Sources,
  ) {}

  /** For a caller that must not act on what the watch has yet to report. */
  readonly refresh = coalesced(async () => {
    let problem: string | undefined;
    try {
      const fresh = await readSources(this.where);
      const { project } = this.current;
      const { trust } = fresh.project;
      if (!trust.trusted && trust.digest !== project.trust.digest) {
        problem = `The repository's settings have changed. The team keeps the earlier ones until you trust these in Team settings (kumiki repo trust).`;
      }
      // Nothing is left to trust when the user checks out a branch that lacks the file.
      const kept = trust.items.length === 0 && {
        setup: fresh.project.setup ?? project.setup,
        check: fresh.project.check ?? project.check,
      };
      this.current = { ...fresh, project: trust.trusted ? { ...fresh.project, ...kept } : project };
      this.#onChange?.();
    } catch (error) {
      problem = `The team keeps its earlier settings. ${messageOf(error)}`;
    }
    if (problem && problem !== this.#problem) this.#onProblem?.(problem);
    this.#problem = problem;
  });

  async watch(onChange: () => void, onProblem: (text: string) => void): Promise<Stop> {
    this.#onChange = onChange;
    this.#onProblem = onProblem;
    const { home, repo, folder = '' } = this.where;
    const look = (only?: string) => (name?: string) => {
      if (only === undefined || name === undefined || name === only) void this.refresh();
    };
    const folders = [trustDir(home), rememberedDir(home)];
    await Promise.all(folders.map((own) => mkdir(own, { recursive: true })));
    const armed = watchAll([
      ...foldersDownTo(folder).map((at) => watchFolder(join(repo, at), look(KUMIKI_FILE))),
      watchFolder(home.root, look(basename(home.settingsFile))),
      ...folders.map((own) => watchFolder(own, look())),
    ]);
    const stop = await thenLook(armed, this.refresh);
    return () => {
      this.#onChange = this.#onProblem = undefined;
      return stop();
    };
  }
}
