import { homedir } from 'node:os';
import { join } from 'node:path';
import type { OutsideEngine } from '../../../../shared/agent/engines';
import { KumikiError } from '../../../../shared/errors';
import { mergeGrants } from '../../../../shared/project/sandbox';
import { secretsIn } from '../../../exec/environment/secret-variables';
import { openSandbox } from '../../../exec/sandbox/sandbox';
import { secretPaths } from '../../../exec/sandbox/secrets';
import { grantedFolders } from '../../../exec/sandbox/write-grants';
import { Ledger } from '../../../exec/shell/ledger';
import { followLinks, holdsPath } from '../../../lib/paths';
import { quote } from '../../../lib/quote';
import { ruleForDomain } from '../../../project/rules/rules';
import type { EngineTeam } from '../../engine';
import type { Profile } from './profile';

/** MCP's own libraries give up on a call after a minute. */
const TOOL_SECONDS = 50;

/**
 * For a program whose own tools Kumiki does not know how to remove. All of it runs in a sandbox of
 * its own, which shows neither the checkout nor any worktree, so only Kumiki's tools reach the code.
 */
export async function openBox(
  team: EngineTeam,
  program: OutsideEngine,
): Promise<{ profile: Profile; close: () => Promise<void> }> {
  const { home, claudeHome, project, onProblem } = team;
  const { env } = team.sandbox;
  const grants = mergeGrants(program.sandbox);
  const setting = `engines.${program.name}.sandbox`;
  const userHome = await followLinks(team.env.HOME ?? homedir());
  const closed = [
    { path: await followLinks(team.repo), name: 'your checkout' },
    { path: await followLinks(home.root), name: "Kumiki's home" },
  ];
  const secrets = secretPaths({ userHome, claudeHome, env }, project.rules.deny);
  const bounds = { userHome, closed, secrets, searchPath: '' };
  const { folders, problems } = await grantedFolders(grants.write, bounds);
  if (problems[0]) throw new KumikiError('invalid', `${program.title}: ${problems[0]}`);

  const ports = new Set(grants.ports);
  const domains = grants.domains.map((domain) => `WebFetch(domain:${domain})`);
  const refused = new Set<string>();
  const ledger = await Ledger.open(join(home.team(team.team).dir, 'engines'));
  const { sandbox, status } = await openSandbox(true, {
    env,
    ledger,
    layout: { private: [], needed: [userHome] },
    ports: () => [...ports],
    mayReach(host) {
      const isAllowed = ruleForDomain(domains, host.toLowerCase()) !== undefined;
      if (!isAllowed && !refused.has(host)) {
        refused.add(host);
        onProblem(
          `${program.title} was kept from ${host}. To allow it, add it to ${setting}.domains.`,
        );
      }
      return Promise.resolve(isAllowed);
    },
  });
  const close = async (): Promise<void> => {
    await sandbox?.close();
    await ledger.close();
  };
  if (!sandbox) {
    await close();
    throw new KumikiError(
      'refused',
      `${program.title} has tools of its own that Kumiki cannot judge, so it runs only in the sandbox. ${status.reason ?? ''} The doctor gives the fix (kumiki doctor).`,
    );
  }

  const profile: Profile = async (place) => {
    ports.add(Number(new URL(place.server.url).port));
    const cwd = await followLinks(place.cwd);
    const filesystem = {
      denyRead: [
        ...secrets.filter((path) => !folders.some((folder) => holdsPath(path, folder))),
        ...closed.map(({ path }) => path),
        team.sandbox.ledger.temp,
      ],
      allowRead: [cwd],
      allowWrite: [cwd, ...folders],
      denyWrite: [],
    };
    const line = `exec -- ${[program.command, ...program.args].map(quote).join(' ')}`;
    const script = await sandbox.wrap(line, { filesystem, own: [cwd], env: { TMPDIR: cwd } });
    const given = [...grants.env, ...Object.keys(program.env)];
    const withheld = secretsIn(place.env);
    const kept = Object.entries(place.env).filter(
      ([name]) => given.includes(name) || !withheld.has(name),
    );
    return {
      command: 'bash',
      args: ['--norc', '-c', script],
      env: Object.fromEntries(kept),
      has: [],
      toolSeconds: program.toolSeconds ?? TOOL_SECONDS,
    };
  };
  return { profile, close };
}
