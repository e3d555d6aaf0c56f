import type { ChangedFile } from '../../../../git/read/diff';
import { type FileEdit, readBlobs, readTree } from '../../../../git/read/tree';
import { reachOf } from './reach';
import { mayConfigure, restorerOf } from './runner-config';
import { isSample } from '../../../../project/manifests/manifest';
import { mayHoldTests, removedTests } from './test-files';

interface Change {
  /** The team branch, and what it would become. */
  base: string;
  commit: string;
  files: ChangedFile[];
}

/** What turns a commit into its code under the check as it stood. */
export interface Restoration {
  /** To scripts and the runner's configuration. */
  check: FileEdit[];
  /** For deleted tests. */
  tests: FileEdit[];
}

/** `folder` is where `command` runs. Both lists are empty if the change leaves the check alone. */
export async function restorationFor(
  cwd: string,
  { command, folder }: { command: string; folder: string },
  { base, commit, files }: Change,
): Promise<Restoration> {
  if (files.every(({ change, path }) => change === 'added' && !mayConfigure(path))) {
    return { check: [], tests: [] };
  }
  const tree = await readTree(cwd, base);
  const reach = await reachOf(command, folder, tree);
  const putBack = (path: string): FileEdit => {
    const entry = tree.files.get(path);
    return entry ? { path, entry } : { path, gone: true };
  };

  const paths = files.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path));
  const check = paths.filter((path) => reach.files.has(path)).map(putBack);

  // A package's first tests come with their configuration, which replaces nothing.
  const checked = [...reach.files, ...[...tree.files.keys()].filter(mayHoldTests)];
  const governsTests = (config: string): boolean => {
    const scope = config.replace(/(\.[^/]+\/)?[^/]+$/, '');
    return tree.files.has(config) || checked.some((path) => path.startsWith(scope));
  };
  const configs = paths.flatMap((path) => {
    const counts =
      !reach.files.has(path) && !isSample(path) && mayConfigure(path) && governsTests(path);
    const restore = counts && restorerOf(path, reach);
    return restore ? { path, restore } : [];
  });
  const texts = await readBlobs(
    cwd,
    configs.flatMap(({ path }) => [`${base}:${path}`, `${commit}:${path}`]),
  );
  for (const [at, { path, restore }] of configs.entries()) {
    const [before = '', after = ''] = texts.slice(2 * at);
    const text = restore(before, after, reach);
    if (text !== after) check.push(text === before ? putBack(path) : { path, text });
  }

  const tests = removedTests(files)
    .flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path))
    .map(putBack);
  return { check: check.filter(({ path }) => !tests.some((test) => test.path === path)), tests };
}
