import type { Command } from '@commander-js/extra-typings';
import { resolve } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { shortRef } from '../../../../shared/git/commit';
import { quote } from '../../../lib/quote';
import type { Cli } from '../../cli';

export function fetchCommand(program: Command, cli: Cli): void {
  program
    .command('fetch')
    .description("bring a team's branch from a host into a clone on this machine")
    .argument('<team>', 'the team, on the host that --host names')
    .argument('[clone]', 'the clone (default: this folder)')
    .action(async (team, clone) => {
      cli.requireUser();
      const { host } = cli;
      if (host === undefined) {
        throw new KumikiError('invalid', 'Say which host the team is on: add --host NAME.');
      }
      const { fetchTeamBranch } = await import('../../../client/hosts/fetch-branch');
      const from = { host, team, clone: resolve(clone ?? '.') };
      const fetched = await fetchTeamBranch((name, input) => cli.call(name, input), from);
      const where = clone === undefined ? '' : ` --repo ${quote(clone)}`;
      cli.print(
        fetched,
        ({ branch, commit }) =>
          `Fetched ${branch} at ${shortRef(commit)}.\nMerge it with: kumiki merge ${branch}${where}`,
      );
    });
}
