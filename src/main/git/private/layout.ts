import { cp, mkdir, rename, rm, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { mapLimited } from '../../lib/concurrency';
import { exists, namesIn, statOf } from '../../store/files';
import { keylessConfig } from '../worktree/git-crypt';
import { put, readPlain, type PrivateFolder } from './folder';

export const inQuotes = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

/** A git folder's `config` that has the settings in `files`, and takes changes of its own. */
function configIncluding(files: string[], { sha256 = false } = {}): string {
  return [
    '[include]',
    ...files.map((file) => `path = ${inQuotes(file)}`),
    ...(sha256 ? ['[extensions]', 'objectFormat = sha256'] : []),
    // Last, so that `git config core.hooksPath` adds to it and wins.
    '[core]',
    `repositoryFormatVersion = ${sha256 ? 1 : 0}`,
    'bare = false',
    'splitIndex = false',
    '',
  ].join('\n');
}

/** Objects that only Kumiki writes, and git in the sandbox reads. */
export const noticesOf = ({ root }: PrivateFolder): string => join(root, 'notices');

/** Makes whatever is missing of the parts that do not follow the worktree's state. */
export async function layOut(
  folder: PrivateFolder,
  { sha256, filters, hidden }: { sha256: boolean; filters: string[]; hidden: string[] },
): Promise<void> {
  const { root, gitDir, objects, common, admin } = folder;
  const [refs, info, config] = [join(root, 'refs'), join(root, 'info'), join(root, 'config')];
  const folders = [join(objects, 'info'), join(refs, 'heads'), join(refs, 'tags'), info];
  await mapLimited([gitDir, ...folders, noticesOf(folder)], (path) =>
    mkdir(path, { recursive: true }),
  );
  const present = await namesIn(gitDir);

  const links = {
    objects,
    refs,
    info,
    shallow: join(common, 'shallow'),
    modules: join(admin, 'modules'),
  };
  for (const [name, target] of Object.entries(links)) {
    if (!present.includes(name) && (await exists(target))) {
      await symlink(relative(gitDir, target), join(gitDir, name));
    }
  }

  const excluded = hidden.map((name) => `\n/${name.replace(/[\\*?[\] ]/g, '\\$&')}`).join('');
  const real = async (name: string): Promise<string> =>
    (await readPlain(join(common, 'info', name)))?.toString() ?? '';
  const files = {
    [folder.pointer]: `gitdir: ${gitDir}\n`,
    [join(objects, 'info', 'alternates')]: `${join(common, 'objects')}\n${noticesOf(folder)}\n`,
    [join(info, 'exclude')]: `${await real('exclude')}${excluded}\n`,
    [join(info, 'attributes')]: await real('attributes'),
    [config]: `[include]\npath = ${inQuotes(join(common, 'config'))}\n${keylessConfig(filters)}`,
  };
  await mapLimited(Object.entries(files), ([path, content]) => put(folder, path, content));
  if (!present.includes('config')) {
    await put(folder, join(gitDir, 'config'), configIncluding(['../config'], { sha256 }));
  }
  if (!present.includes('hooks')) await copyHooks(folder);
}

/** Copies, so that a tool which installs hooks succeeds, and changes none of the user's. */
async function copyHooks({ root, gitDir, common }: PrivateFolder): Promise<void> {
  const draft = join(root, 'draft-hooks');
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft);
  for (const name of await namesIn(join(common, 'hooks'))) {
    const hook = join(common, 'hooks', name);
    if (name.endsWith('.sample') || !(await statOf(hook))) continue;
    await cp(hook, join(draft, name), { recursive: true, dereference: true });
  }
  await rename(draft, join(gitDir, 'hooks'));
}
