import { resolve } from 'node:path';
import type { Handlers } from '../../../shared/contract';
import type { rememberCommands } from '../../../shared/contract/repos';
import { KumikiError } from '../../../shared/errors';
import { itemsOf } from '../../../shared/remembered';
import { mergeGrants } from '../../../shared/sandbox';
import { projectFolder } from '../../project/folder';
import { configuredCommands } from '../../project/in-effect';
import { forget, listRemembered, updateRemembered } from '../../project/remembered';
import { readProject } from '../../project/settings';
import { openAndRecover } from '../../git/open';
import type { ApiContext } from '../context';

export function rememberHandlers({
  home,
  claudeHome,
}: Pick<ApiContext, 'home' | 'claudeHome'>): Handlers<typeof rememberCommands> {
  return {
    'repo.remembered': async () =>
      (await listRemembered(home)).filter((kept) => itemsOf(kept).length > 0),

    'repo.remember': async ({ repo, grants, ...commands }) => {
      const { root } = await openAndRecover(repo);
      const folder = await projectFolder(root, repo);
      const configured = configuredCommands(
        await readProject({ home, claudeHome, repo: root, folder }),
      );
      await updateRemembered(home, root, (kept) => {
        const both = { ...kept.commands?.[folder ?? '.'] };
        for (const kind of ['setup', 'check'] as const) {
          const command = commands[kind]?.trim();
          if (command !== undefined) both[kind] = { command, insteadOf: configured[kind] };
        }
        return {
          ...kept,
          commands: { ...kept.commands, [folder ?? '.']: both },
          grants: mergeGrants(kept.grants, grants),
        };
      });
    },

    'repo.forget': async ({ repo, item }) => {
      // A repository that is gone can still be forgotten.
      const isListed = (await listRemembered(home)).some((kept) => kept.repo === resolve(repo));
      const root = isListed ? resolve(repo) : (await openAndRecover(repo)).root;
      if (item === undefined) return forget(home, root);
      await updateRemembered(home, root, (kept) => {
        const rest = itemsOf(kept).find(({ text }) => text === item)?.rest;
        if (rest) return rest;
        throw new KumikiError('not_found', `Nothing like "${item}" is kept for ${root}.`);
      });
    },
  };
}
