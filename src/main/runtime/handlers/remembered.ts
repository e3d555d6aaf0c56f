import type { Handlers } from '../../../shared/contract';
import type { rememberContract } from '../../../shared/contract/repos';
import { itemsOf } from '../../../shared/project/remembered';
import { filterAsync } from '../../git/paths';
import { listRemembered } from '../../project/remembered';
import { forgetOfProject, rememberForProject } from '../../repo/project';
import { readTeamWorktrees } from '../../repo/repo-teams';
import { exists } from '../../store/files';
import type { UserEnvironment } from '../../repo/user-environment';

export function rememberHandlers(user: UserEnvironment): Handlers<typeof rememberContract> {
  return {
    'repo.list': async () => {
      const [teams, kept] = await Promise.all([
        readTeamWorktrees(user.home),
        listRemembered(user.home),
      ]);
      const repos = [...teams.flatMap(({ config }) => config ?? []), ...kept].map(
        ({ repo }) => repo,
      );
      return filterAsync([...new Set(repos)].sort(), exists);
    },
    'repo.remembered': async () =>
      (await listRemembered(user.home)).filter((kept) => itemsOf(kept).length > 0),
    'repo.remember': (input) => rememberForProject(user, input),
    'repo.forget': ({ repo, item }) => forgetOfProject(user.home, repo, item),
  };
}
