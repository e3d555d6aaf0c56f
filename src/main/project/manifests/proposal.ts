import { join } from 'node:path';
import { exists } from '../../store/files';
import { commandIn, foldersDownTo } from '../folder';
import { type Proposal, proposeCommands, workspaceAt } from './manifest';

/** A guess at the commands of a team that works in `folder`, and runs them there. */
export async function proposeFor(repo: string, folder = ''): Promise<Proposal> {
  const own = await proposeCommands(join(repo, folder));
  const above = foldersDownTo(folder).slice(0, -1).reverse();
  for (const at of above) {
    const from = (command?: string): string | undefined =>
      command && commandIn(at, command, folder);
    // A package of a workspace is installed from the top, and tested with the tool used there.
    const workspace = await workspaceAt(join(repo, at));
    if (workspace && (await exists(join(repo, folder, workspace.manifest)))) {
      const check = own.check
        ? workspace.check
        : from((await proposeCommands(join(repo, at))).check);
      return { setup: from(workspace.setup), check };
    }
    if (own.check !== undefined) continue;
    const { setup, check } = await proposeCommands(join(repo, at));
    if (setup !== undefined || check !== undefined) {
      const setups = [own.setup, from(setup)].filter((one) => one !== undefined);
      return { setup: setups.join(' || exit; ') || undefined, check: from(check) };
    }
  }
  return own;
}
