import { failedWith, KumikiError } from '../../shared/errors';
import { projectPath } from '../../shared/views';
import type { Cli } from './cli';
import { stoppable } from './signals';
import { color, indent, printableCopy } from './text';

/** A repository, or a team's, and whether `--trust` was given. */
type Where = ({ repo: string } | { team: string }) & { trust: boolean | undefined };

/** Shows what the repository's settings would do, and trusts them if `agrees`. */
export async function offerTrust(
  cli: Cli,
  repo: string,
  agrees: () => Promise<boolean>,
): Promise<boolean> {
  const { path, trust, ignored } = await cli.call('repo.inspect', { repo });
  if (trust.trusted) return true;
  const items = printableCopy(trust.items).map(
    ({ kind, text, file }) => `${color.dim(`${kind}, from ${file}:`)}\n${indent(text)}`,
  );
  process.stderr.write(`This repository's settings would run or allow:\n`);
  process.stderr.write(`${indent(items.join('\n'))}\n`);
  for (const sentence of printableCopy(ignored)) process.stderr.write(`${sentence}\n`);
  if (!(await agrees())) return false;
  await cli.call('repo.trust', { repo: path, digest: trust.digest });
  return true;
}

/**
 * Does something that may need the repository's commands. With `--trust` they are trusted first;
 * without it, a user at the terminal is shown them and asked.
 */
export async function withTrust<Result>(
  cli: Cli,
  where: Where,
  act: () => Promise<Result>,
): Promise<Result> {
  if (where.trust) await offerTrust(cli, await repoOf(cli, where), () => Promise.resolve(true));
  try {
    return await act();
  } catch (error) {
    if (!failedWith(error, 'untrusted') || !cli.interactive) throw error;
    if (!(await offerTrust(cli, await repoOf(cli, where), () => cli.confirm('Trust them?')))) {
      throw error;
    }
    return act();
  }
}

/** For what a team's run does, and this process does itself while nobody runs the team. */
export function asTeamWork<Result>(
  cli: Cli,
  where: Where,
  act: () => Promise<Result>,
): Promise<Result> {
  return stoppable(cli, () => withTrust(cli, where, act));
}

async function repoOf(cli: Cli, where: Where): Promise<string> {
  if ('repo' in where) return where.repo;
  const { name, ...place } = await cli.call('team.summary', { team: where.team });
  const repo = projectPath(place);
  if (repo === undefined) throw new KumikiError('refused', `Team "${name}" has no repository.`);
  return repo;
}
