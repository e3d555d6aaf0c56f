import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { fileKey, LEAD, sameName } from '../../shared/names';
import type { Member, Mode, TeamConfig } from '../../shared/team';
import type { Home } from '../store/home';
import type { ConfigStore } from '../store/config-store';
import { defaultEngine } from './access';

export const teammatesOf = (config: TeamConfig): Member[] =>
  config.members.filter(({ name }) => name !== LEAD);

export function worktreeOf(home: Home, team: string, name: string): string {
  return join(home.worktreesDir(team), fileKey(name));
}

export function newMember(
  home: Home,
  config: Pick<TeamConfig, 'name' | 'options'>,
  name: string,
): Member {
  const isLead = name === LEAD;
  return {
    name,
    agentId: `${name}@${config.name}`,
    role: isLead ? 'lead' : '',
    prompt: '',
    engine: defaultEngine(config.options, name),
    joinedAt: Date.now(),
    cwd: worktreeOf(home, config.name, name),
    mode: config.options.mode,
    readOnly: isLead,
    planModeRequired: false,
  };
}

/** The member that a person or a model means by `name`. */
export function findMember(config: TeamConfig, name: string, alsoValid: string[] = []): Member {
  const member = config.members.find((one) => sameName(one.name, name));
  if (member) return member;
  const names = [...config.members.map((one) => one.name), ...alsoValid];
  const problem = config.formerMembers.some((one) => sameName(one.name, name))
    ? `${name} has stopped`
    : `${config.name} has no member ${JSON.stringify(name)}`;
  throw new KumikiError('not_found', `${problem}. Valid names: ${names.join(', ') || 'none yet'}.`);
}

export async function updateMember(
  file: ConfigStore,
  name: string,
  change: (member: Member) => Member,
): Promise<void> {
  await file.update((config) => ({
    ...config,
    members: config.members.map((member) => (member.name === name ? change(member) : member)),
  }));
}

/** The user's choice also holds for a plan that is already approved; `plan` asks for a new one. */
export function withMode(member: Member, mode: Mode): Member {
  return {
    ...member,
    mode,
    plan: member.plan && mode !== 'plan' ? { ...member.plan, mode } : undefined,
  };
}
