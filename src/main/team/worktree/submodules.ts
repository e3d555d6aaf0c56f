import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { exists } from '../../store/files';
import { isBoxed } from '../member/access';
import type { Run } from '../run';
import type { Workspace } from './workspace';

/** It honours a submodule's `ignore` setting. */
const STATUS = 'git --no-optional-locks status --porcelain=v2 -z --no-renames --untracked-files=no';
const EDITED_SUBMODULE = /^1 .. S.M. (?:\S+ ){5}(.*)/s;
const TIMEOUT_MS = 5 * 60_000;

/** No commit would hold such edits, yet the check would see them. */
export async function refuseEditedSubmodules(run: Run, { path, bench }: Workspace): Promise<void> {
  if (!(await exists(join(path, '.gitmodules')))) return;
  // In the sandbox, as git then obeys the submodule's own settings, which a member can write.
  const { stdout } = await bench.run({
    command: STATUS,
    timeoutMs: TIMEOUT_MS,
    boxed: isBoxed(run),
  });
  const edited = stdout.split('\0').flatMap((record) => EDITED_SUBMODULE.exec(record)?.[1] ?? []);
  if (edited.length === 0) return;
  throw new KumikiError(
    'refused',
    `Edits inside a submodule cannot land: ${edited.join(', ')}. It is a repository of its own, so undo them and say what must change there. If the project’s build makes them, set "ignore = dirty" for it in .gitmodules.`,
  );
}
