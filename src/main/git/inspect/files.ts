import { join } from 'node:path';
import { exists, namesIn } from '../../store/files';
import { parentsOf, rawFields, rawPath, shown } from '../names';
import { entryAt, filterAsync } from '../paths';
import { git, gitLines } from '../run';
import { GITLINK, hiddenEdits, readIndex, readStatus, type IndexEntry } from '../read/status';
import { refuse, type Subject } from './identity';
import { preciousAmong } from './ignored';
import { risk, type Risk } from './risk';

export interface FileRisks {
  risks: Risk[];
  /** The git folders of submodules that keep their history inside the worktree. */
  embedded: string[];
}

export async function inspectFiles(subject: Subject): Promise<FileRisks> {
  if (subject.hasFolder) return inspectFolder(subject.path, subject.checkout, '');
  return { risks: await inspectIndexAlone(subject), embedded: [] };
}

/** `prefix` is empty for the worktree itself, and a submodule's path with a slash for one of those. */
async function inspectFolder(root: string, checkout: string, prefix: string): Promise<FileRisks> {
  const folder = join(root, prefix);
  const settings = [...(await volumeSettings(root)), ...(prefix ? await noFilters(folder) : [])];
  const [status, index] = await Promise.all([readStatus(folder, settings), readIndex(folder)]);
  if (status.unopened[0]) {
    refuse(`Its state cannot be read: in ${folder}, git ${status.unopened[0]}.`);
  }
  const [hidden, precious, buried] = await Promise.all([
    hiddenEdits(folder, index, settings),
    preciousAmong(folder, join(checkout, prefix), status.ignored),
    repositoriesAmongTracked(folder, index),
  ]);
  const changed = status.changed.map(({ name }) => name);
  const untracked = status.untracked.filter((name) => !name.endsWith('/'));
  const nested = [...status.untracked.filter((name) => name.endsWith('/')), ...buried];
  const show = (names: string[]): string[] => names.map((name) => prefix + shown(name));
  const stamps = (names: string[]): Promise<string[]> => stampsOf(folder, names);

  const found: FileRisks = {
    risks: [
      ...risk(
        'changed',
        show(changed),
        ['file has changes that are not committed.', 'files have changes that are not committed.'],
        [...status.changed.map(({ record }) => record), ...(await stamps(changed))],
      ),
      ...risk(
        'hidden',
        show(hidden),
        ['file has an edit that git status hides.', 'files have edits that git status hides.'],
        await stamps(hidden),
      ),
      ...risk(
        'untracked',
        show(untracked),
        ['new file was never added to git.', 'new files were never added to git.'],
        await stamps(untracked),
      ),
      ...risk(
        'ignored',
        show(precious.entries),
        [
          'ignored file or folder has content that the main checkout lacks.',
          'ignored files or folders have content that the main checkout lacks.',
        ],
        await stamps(precious.files),
      ),
      ...risk(
        'repository',
        show(nested),
        ['folder is a repository of its own.', 'folders are repositories of their own.'],
        await stamps(nested.flatMap((name) => [name, `${name}.git`])),
      ),
    ],
    embedded: [],
  };

  const submodules = new Set(index.filter(({ mode }) => mode === GITLINK).map(({ name }) => name));
  for (const name of submodules) {
    const inner = await inspectSubmodule(root, checkout, `${prefix}${shown(name)}/`);
    found.risks.push(...inner.risks);
    found.embedded.push(...inner.embedded);
  }
  return found;
}

async function inspectSubmodule(
  root: string,
  checkout: string,
  prefix: string,
): Promise<FileRisks> {
  const folder = join(root, prefix.slice(0, -1));
  if (!(await entryAt(folder))?.isDirectory()) return { risks: [], embedded: [] };
  const pointer = await entryAt(join(folder, '.git'));
  if (!pointer) {
    const strays = (await namesIn(folder)).map((name) => prefix + name);
    const where = 'in a submodule that is not checked out.';
    return {
      risks: risk('untracked', strays, [`file is ${where}`, `files are ${where}`]),
      embedded: [],
    };
  }
  const [top] = await gitLines(folder, ['rev-parse', '--show-toplevel']);
  if (top !== folder) refuse(`The submodule ${prefix} does not lead back to its own folder.`);
  const found = await inspectFolder(root, checkout, prefix);
  if (pointer.isDirectory()) found.embedded.push(join(folder, '.git'));
  return found;
}

/**
 * `core.fileMode=false` hides a changed mode, and `core.ignoreCase` a file whose name is another's
 * but for its case. They are needed only where every file is executable, or case is ignored.
 */
async function volumeSettings(root: string): Promise<string[]> {
  const pointer = await entryAt(join(root, '.git'));
  return [
    ...(pointer && (pointer.mode & 0o100) === 0 ? ['core.fileMode=true'] : []),
    ...((await exists(join(root, '.GIT'))) ? [] : ['core.ignoreCase=false']),
  ];
}

/** An agent can write a submodule's own settings, and `git status` would run the filters in them. */
async function noFilters(folder: string): Promise<string[]> {
  const args = ['config', '--show-scope', '--name-only', '--get-regexp', '^filter\\.'];
  return (await gitLines(folder, args, { ok: [1] }))
    .filter((line) => /^(local|worktree)\t/.test(line))
    .map((line) => {
      if (line.includes('=')) {
        refuse(`The submodule ${folder} has a filter that cannot be skipped.`);
      }
      return `${line.slice(line.indexOf('\t') + 1)}=`;
    });
}

/** `git status` says nothing of a `.git` in a folder that has tracked files. */
async function repositoriesAmongTracked(folder: string, index: IndexEntry[]): Promise<string[]> {
  const parents = new Set(index.flatMap(({ name }) => parentsOf(name)));
  const folders = [...parents].map((parent) => `${parent}/`);
  return filterAsync(folders, (name) => exists(rawPath(folder, `${name}.git`)));
}

async function stampsOf(folder: string, names: string[]): Promise<string[]> {
  const stamps: string[] = [];
  for (const name of names) {
    const entry = await entryAt(rawPath(folder, name));
    stamps.push([name, entry?.size, entry?.mode, entry?.mtimeMs, entry?.ctimeMs].join());
  }
  return stamps;
}

/** The folder is gone, but the index may still hold staged work. */
async function inspectIndexAlone({ admin, head }: Subject): Promise<Risk[]> {
  if (!(await exists(join(admin, 'index')))) return [];
  const args = head ? ['diff-index', '--cached', '--name-only', '-z', head] : ['ls-files', '-z'];
  const { bytes } = await git(admin, args, { env: { GIT_DIR: admin } });
  return risk(
    'changed',
    rawFields(bytes).map(shown),
    [
      'file has staged changes that are not committed.',
      'files have staged changes that are not committed.',
    ],
    await stampsOf(admin, ['index']),
  );
}
