/**
 * A check's worktree. It shows a commit as a fresh clone would after setup, and is made anew
 * whenever that cannot be proved of what is there, also after a crash. Names here are raw: see
 * git/names.ts.
 */
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { LOCKFILES } from '../../../project/manifests/manifest';
import { adminNamedBy } from '../../../git/worktree/admin';
import { forceCheckout, uncommitted } from '../../../git/worktree/checkout';
import { fillWorktree, includedNames } from '../../../git/worktree/fill';
import { parentsOf, rawFields, rawPath, shown } from '../../../git/names';
import { canonical, entryAt } from '../../../git/paths';
import { discardWorktree } from '../../../git/worktree/scratch';
import type { Repository } from '../../../git/repository';
import { GITLINK } from '../../../git/read/status';
import { readTree, type Tree } from '../../../git/read/tree';
import { addWorktree } from '../../../git/worktree/worktrees';
import { namesIn, readJson, writeJson } from '../../../store/files';
import { mapLimited } from '../../../lib/concurrency';
import { absoluteSearchPaths } from '../../../lib/environment';
import { sha256 } from '../../../lib/digest';
import { freePort } from '../../../lib/network/free-port';
import { dependencyReadsSources, setupInputs } from './setup-inputs';

/** Beside the worktree, where no command in it can write. */
const recordSchema = z.object({
  port: z.number(),
  /** Of all that went into `made`. Absent until setup has passed. */
  stamp: z.string().optional(),
  /** The one commit that `made` holds for, if a dependency may have read its sources. */
  onlyFor: z.string().optional(),
  /** What is there beside the commit: setup's output, submodules and included files. */
  made: z.array(z.string()).default([]),
  /** The topmost of those that setup added, as they are shown. */
  fromSetup: z.array(z.string()).optional(),
});
type WorktreeRecord = z.infer<typeof recordSchema>;

/** `teamFolder` holds the team's worktrees. */
export const checksFolder = (teamFolder: string): string => join(teamFolder, '.checks');

export function checkWorktreeAt(repo: Repository, teamFolder: string, name: string): CheckWorktree {
  return new CheckWorktree(repo, join(checksFolder(teamFolder), name));
}

export async function checkWorktreesIn(
  repo: Repository,
  teamFolder: string,
): Promise<CheckWorktree[]> {
  const entries = await namesIn(checksFolder(teamFolder));
  const names = new Set(entries.flatMap((entry) => /^(check|review)-\d+/.exec(entry)?.[0] ?? []));
  return [...names].map((name) => checkWorktreeAt(repo, teamFolder, name));
}

export interface Contents {
  commit: string;
  setup?: string;
  /** Ignored files of the checkout, beside those that `.worktreeinclude` names. */
  copied: string[];
}

export type Preparation =
  | { isWarm: true; port: number }
  /** Setup has yet to run. `keep` records its output, once it has passed. */
  | { isWarm: false; port: number; problems: string[]; keep: () => Promise<void> };

export class CheckWorktree {
  readonly name: string;
  /** For copies of its files that are on their way elsewhere. */
  readonly copiesFolder: string;
  readonly #recordFile: string;

  constructor(
    private readonly repo: Repository,
    readonly path: string,
  ) {
    this.name = basename(path);
    this.copiesFolder = `${path}.copies`;
    this.#recordFile = `${path}.json`;
  }

  async port(): Promise<number | undefined> {
    return (await this.record())?.port;
  }

  async prepare(contents: Contents): Promise<Preparation> {
    const { repo, path } = this;
    const { commit, copied } = contents;
    const [tree, record] = await Promise.all([readTree(repo.root, commit), this.record()]);
    const stamp = await this.#stampOf(tree, contents);
    const holds = record?.stamp === stamp && (record.onlyFor ?? commit) === commit;
    // Whatever a check or a crash did to it, a new one is the remedy.
    if (holds && (await this.#reset(commit, tree, record).catch(() => false))) {
      return { isWarm: true, port: record.port };
    }

    const port = record?.port ?? (await freePort([]));
    await writeJson(this.#recordFile, { port });
    await discardWorktree(repo, await canonical(path));
    await addWorktree(repo, path, commit);
    const { problems } = await fillWorktree(repo, path, copied);
    const before = new Set(contents.setup ? await this.#list() : []);
    const keep = async (): Promise<void> => {
      if (problems.length > 0 || (contents.setup && (await this.#hasEditedSources()))) return;
      const tracked = withParents(rawNamesOf(tree));
      const found = await this.#list().catch(() => undefined);
      const made = found?.filter((name) => !tracked.has(name));
      if (!made) return;
      const onlyFor = (await dependencyReadsSources(path, made.map(shown))) ? commit : undefined;
      const added = new Set(made.filter((name) => !before.has(name)));
      const fromSetup = [...added].filter((name) => !added.has(dirname(name))).map(shown);
      await writeJson(this.#recordFile, { port, stamp, onlyFor, made, fromSetup });
    };
    return { isWarm: false, port, problems, keep };
  }

  /** It holds nothing that a commit and setup would not make again. */
  async discard(): Promise<void> {
    await rm(this.#recordFile, { force: true });
    await discardWorktree(this.repo, await canonical(this.path));
  }

  record(): Promise<WorktreeRecord | undefined> {
    return readJson(this.#recordFile, recordSchema).catch(() => undefined);
  }

  /** The same for two commits if setup makes the same in both. */
  async stampOf(contents: Contents): Promise<string> {
    return this.#stampOf(await readTree(this.repo.root, contents.commit), contents);
  }

  async #stampOf(tree: Tree, { setup, copied }: Contents): Promise<string> {
    const { root } = this.repo;
    const included = await mapLimited(await includedNames(root, copied), async (name) => {
      const entry = await entryAt(rawPath(root, name));
      return [name, entry?.size, entry?.mtimeMs];
    });
    const shapesCheckout = [...tree.files].filter(
      ([path, { mode }]) =>
        mode === GITLINK ||
        /(^|\/)\.git(attributes|modules)$/.test(path) ||
        (included.length > 0 && path.endsWith('.gitignore')),
    );
    const inputs = setup ? await setupInputs(setup, tree) : [];
    return sha256(JSON.stringify([root, setup, inputs, included, shapesCheckout]));
  }

  /** Deletes what the last check left, and shows `commit`. False if what setup made was touched. */
  async #reset(commit: string, tree: Tree, { made }: WorktreeRecord): Promise<boolean> {
    // Without its .git, git would act on whatever repository lies above it.
    await adminNamedBy(this.path);
    const file = this.#recordFile;
    // A package store links one file into many worktrees, and each new link sets its change time.
    const isNewer = ['(', '-newer', file, '-o', '-links', '1', '-cnewer', file, ')'];
    const listed = await this.#list('!', '-type', 'd', ...isNewer, '-print0');
    const found = new Set(listed);
    const touched = new Set(listed.filter((name, at) => name === listed[at - 1]));
    const tracked = new Set(rawNamesOf(tree));
    if (made.some((name) => !found.has(name) || touched.has(name) || tracked.has(name))) {
      return false;
    }

    const wanted = withParents([...tracked, ...made]);
    const litter = [...found].filter(
      (name) => !wanted.has(name) && (!name.includes('/') || wanted.has(dirname(name))),
    );
    await mapLimited(litter, (name) => rm(rawPath(this.path, name), { recursive: true }));
    await forceCheckout(this.path, commit);
    return true;
  }

  /** A checkout would undo such edits. An install may rewrite its lockfile, which is no loss. */
  async #hasEditedSources(): Promise<boolean> {
    return (await uncommitted(this.path)).some(
      (record) => !record.startsWith('??') && !LOCKFILES.includes(basename(record.slice(3))),
    );
  }

  /** Every file and folder, and a second time if it passes `test`. Node would take far longer. */
  async #list(...test: string[]): Promise<string[]> {
    const args = ['.', '-path', './.git', '-prune', '-o', '-print0', ...test];
    const env = absoluteSearchPaths(process.env);
    const { stdout } = await execa('find', args, { cwd: this.path, env, encoding: 'buffer' });
    return rawFields(Buffer.from(stdout))
      .filter((name) => name !== '.')
      .map((name) => name.slice('./'.length));
  }
}

const rawNamesOf = (tree: Tree): string[] => [...tree.files.values()].map(({ rawName }) => rawName);

function withParents(names: string[]): Set<string> {
  const all = new Set(names);
  for (const name of names) {
    if (!all.has(dirname(name))) for (const parent of parentsOf(name)) all.add(parent);
  }
  return all;
}
