import { BUILTIN } from '../../../shared/agent/engines';
import type { Spawn } from '../../../shared/contract/runs';
import { KumikiError } from '../../../shared/errors';
import { LEAD, sameName } from '../../../shared/names';
import { MEMBER_COLORS, type Member } from '../../../shared/team';
import { readRoles, requireRole } from '../../project/context/roles';
import type { Home } from '../../store/home';
import type { TeamStore } from '../../store/team-store';
import { freePort } from '../../lib/network/free-port';
import { defaultEngine } from '../access';
import { judgeEngines } from './engine-choice';
import { findMember, newMember, teammatesOf } from '../roster';

/** Adds a teammate to the config. Whichever process runs the team then starts it. */
export async function addTeammate(
  place: { home: Home; claudeHome: string },
  store: TeamStore,
  spawn: Spawn,
  spawnKey?: string,
): Promise<Member> {
  const before = await store.config.read();
  const { repo, folder } = before;
  const roles = await readRoles({ claudeHome: place.claudeHome, repo, folder });
  const role = requireRole(roles, spawn.role);
  const engine = spawn.engine ?? defaultEngine(before.options);
  // A role's file names one of Anthropic's models.
  const model =
    spawn.model ?? ([BUILTIN, 'claude-code'].includes(engine) ? role?.model : undefined);
  const settings = await place.home.readSettings();
  const port = await freePort(before.members.map((member) => member.port));

  const config = await store.config.update((team) => {
    const everyone = [...team.members, ...team.formerMembers];
    const twin = everyone.find(({ name }) => sameName(name, spawn.name));
    if (twin && spawnKey && twin.spawnKey === spawnKey) return team;
    if (twin) throw new KumikiError('taken', `The name ${twin.name} is taken: choose another.`);
    if (teammatesOf(team).length >= team.options.teammates) {
      throw new KumikiError(
        'refused',
        `The team is at its cap of ${team.options.teammates} teammates: give the work to one of them, or shut one down. The user sets the cap in the team's settings (--teammates).`,
      );
    }
    const count = everyone.filter(({ name }) => name !== LEAD).length;
    const member: Member = {
      ...newMember(place.home, team, spawn.name),
      role: spawn.role,
      prompt: spawn.prompt,
      engine,
      model,
      port,
      spawnKey,
      color: MEMBER_COLORS[count % MEMBER_COLORS.length],
      readOnly: spawn.readOnly === true || role?.readOnly === true,
      definition: role && {
        prompt: role.prompt,
        tools: role.tools,
        disallowedTools: role.disallowedTools,
        keepsMcpTools: role.readOnly && role.tools !== undefined && !spawn.readOnly,
      },
      planModeRequired: spawn.planRequired ?? false,
    };
    judgeEngines({ ...team, members: [member] }, settings);
    return { ...team, members: [...team.members, member] };
  });
  return findMember(config, spawn.name);
}
