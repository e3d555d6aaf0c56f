import { Argument, type Command } from '@commander-js/extra-typings';
import { modeSchema } from '../../../shared/team';
import type { Cli } from '../cli';
import { asTeamWork } from '../trust';
import { commandInTeam } from '../options';
import { showMembers } from '../show/teams';
import { engineName, trustOption } from '../team-options';
import { openMemberServers } from './servers';

const NUDGES = [
  { verb: 'interrupt', description: "end a member's turn", done: 'Interrupted' },
  { verb: 'retry', description: 'let a failed or interrupted member go on', done: 'Retrying' },
] as const;

export function memberCommands(program: Command, cli: Cli): void {
  const group = program.command('member').description('add and steer teammates');

  commandInTeam(group, 'list', 'list the members and their states').action(async ({ team }) => {
    cli.print((await cli.call('team.show', { team })).members, showMembers);
  });

  commandInTeam(group, 'add', 'add a teammate')
    .argument('<name>', 'its name')
    .option('--role <role>', 'a few words, or a role from .claude/agents')
    .option('--prompt <text>', 'its first message; without one it waits for a task')
    .option('--engine <name>', "what runs it (default: the teammates' engine)", engineName)
    .option('--model <id>', 'its model')
    .option('--plan-required', 'it changes nothing until its plan is approved')
    .option('--read-only', 'it never changes anything')
    .action(async (name, { team, role = '', prompt = '', ...more }) => {
      await cli.call('member.add', { team, name, role, prompt, ...more });
      cli.print({ team, name }, (added) => `Added ${added.name}.`);
    });

  commandInTeam(group, 'mode', "change a teammate's permission mode")
    .argument('<name>', 'the teammate')
    .addArgument(new Argument('<mode>', 'the mode').choices(modeSchema.options))
    .action(async (name, mode, { team }) => {
      await cli.call('member.configure', { team, member: name, mode });
      cli.print({ team, name, mode }, (set) => `${set.name} is in ${set.mode} mode.`);
    });

  commandInTeam(group, 'model', "change a member's model")
    .argument('<name>', 'the member')
    .argument('<id>', 'the model')
    .action(async (name, model, { team }) => {
      await cli.call('member.configure', { team, member: name, model });
      cli.print({ team, name, model }, (set) => `${set.name} uses ${set.model}.`);
    });

  commandInTeam(
    group,
    'open',
    "print addresses for a teammate's dev servers, and serve them until Ctrl-C",
  )
    .argument('<name>', 'the teammate')
    .action((name, { team }) => openMemberServers(cli, team, name));

  commandInTeam(group, 'shutdown', 'ask a teammate to finish and leave')
    .argument('<name>', 'the teammate')
    .option('--reason <text>', 'why')
    .action(async (member, { team, reason }) => {
      cli.print(
        await cli.call('member.shutdown', { team, member, reason }),
        (request) => `Asked ${request.target} to shut down (${request.id}).`,
      );
    });

  commandInTeam(group, 'stop', 'force a teammate to stop; its work is kept')
    .argument('<name>', 'the teammate')
    .addOption(trustOption)
    .action(async (name, { team, trust }) => {
      await asTeamWork(cli, { team, trust }, () => cli.call('member.stop', { team, member: name }));
      cli.print({ team, name }, (member) => `Stopped ${member.name}.`);
    });

  for (const { verb, description, done } of NUDGES) {
    commandInTeam(group, verb, description)
      .argument('<name>', 'the member')
      .action(async (name, { team }) => {
        await cli.call(`member.${verb}`, { team, member: name });
        cli.print({ team, name }, (member) => `${done} ${member.name}.`);
      });
  }
}
