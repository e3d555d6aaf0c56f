import { type Command, Option } from '@commander-js/extra-typings';
import { otherProgram } from '../../../shared/capabilities';
import { type Request, requestTitle } from '../../../shared/request';
import { modeSchema } from '../../../shared/team';
import type { Cli } from '../cli';
import { commandInTeam, dollars } from '../options';
import { howToAnswer, showRequest } from '../show/requests';
import { indent, lines, oneLine, printable } from '../text';

const showAnswered = (request: Request): string =>
  `${request.status === 'approved' ? 'Approved' : 'Rejected'}: ${oneLine(requestTitle(request))}.`;

export function requestCommands(program: Command, cli: Cli): void {
  const group = program.command('request').description('see and answer requests');

  commandInTeam(group, 'list', 'list the pending requests')
    .option('--all', 'answered ones too')
    .action(async ({ team, all }) => {
      const requests = await cli.call('request.list', { team, all });
      const runBy = otherProgram(await cli.call('team.summary', { team }));
      const hint = (request: Request): string =>
        runBy === undefined
          ? howToAnswer(printable(team), request)
          : indent(`${runBy} takes its answer.`);
      const show = (request: Request): string =>
        lines(showRequest(request), request.status === 'pending' && hint(request));
      cli.print(
        requests,
        (shown) => shown.map(show).join('\n\n') || 'No requests wait for an answer.',
      );
    });

  commandInTeam(group, 'approve', 'approve a request, or answer a question')
    .argument('<id>', 'the request')
    .option('--feedback <text>', 'a remark, or the answer to a question')
    .option('--always', "with a permission: also add the request's rule to the team")
    .option('--accept', 'with a failed check: take what the request offers, for this team')
    .option(
      '--remember',
      "make the grant that it offers, and keep it for the repository's later teams",
    )
    .addOption(
      new Option('--mode <mode>', 'with a plan: the mode to carry it out in').choices(
        modeSchema.exclude(['plan']).options,
      ),
    )
    .option('--budget <usd>', 'with a spent budget: the new one', dollars)
    .action(async (id, { team, feedback, always, accept, remember, mode, budget }) => {
      const answer = {
        approve: true,
        feedback,
        always,
        accept,
        remember,
        permissionMode: mode,
        budget,
      };
      cli.print(await cli.call('request.answer', { team, id, ...answer }), showAnswered);
    });

  commandInTeam(group, 'reject', 'reject a request')
    .argument('<id>', 'the request')
    .option('--feedback <text>', 'the reason, for the sender')
    .action(async (id, { team, feedback }) => {
      const answer = { approve: false, feedback };
      cli.print(await cli.call('request.answer', { team, id, ...answer }), showAnswered);
    });
}
