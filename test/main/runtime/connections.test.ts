import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { hostRuntime } from '../../../src/main/client/in-process';
import { pageConnection } from '../../../src/main/desktop/window/page-connection';
import { isolatedEnv } from '../../support/env';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';

const team = 'shop';

/** One runtime with a draft team. Each `client` is another client of it. */
async function hosted(options = {}) {
  const root = scratch();
  const repo = makeRepo(join(root, 'shop'));
  const connect = hostRuntime({ label: 'a test', env: isolatedEnv(root) });
  const client = (who?) => {
    const connection = connect(who);
    onTestFinished(connection.close);
    const events = [];
    connection.on((event) => events.push(event));
    return { ...connection, heard: (type) => events.filter((event) => event.type === type) };
  };
  const first = client();
  await first.call('team.create', { name: team, repo: repo.path, draft: true, options });
  const add = (subject) => first.call('task.edit', { team, edits: [{ op: 'create', subject }] });
  return { repo, connect, client, first, add };
}

const subjects = ({ heard }) =>
  heard('tasks').flatMap(({ changed }) => changed.map(({ subject }) => subject));

describe('two connections', () => {
  it("each hear their own watches, and one's unwatch or close leaves the other's", async () => {
    const { client, first: idle, add } = await hosted();
    const [stays, unwatches, closes] = [client(), client(), client()];
    for (const one of [stays, unwatches, closes]) await one.call('team.watch', { team });
    await add('Cart');
    for (const one of [stays, unwatches, closes]) {
      await expect.poll(() => subjects(one)).toEqual(['Cart']);
    }

    await unwatches.call('team.unwatch', { team });
    await closes.close();
    await add('Checkout');
    await expect.poll(() => subjects(stays)).toEqual(['Cart', 'Checkout']);
    expect([unwatches, closes, idle].map(subjects)).toEqual([['Cart'], ['Cart'], []]);
  });

  it('both follow the list of teams, until one closes', async () => {
    const { client, first, repo } = await hosted();
    const second = client();
    await first.call('teams.watch', {});
    expect((await second.call('teams.watch', {})).teams).toMatchObject([{ name: team }]);
    await first.close();
    await second.call('team.create', { name: 'other', repo: repo.path });
    await expect.poll(() => second.heard('teams').at(-1)?.teams).toHaveLength(2);
    expect(first.heard('teams')).toEqual([]);
  });

  it('have their own jobs, even of one name, which end with them', async () => {
    const { client, first } = await hosted({ setup: 'sleep 600' });
    const second = client();
    let hasEnded = false;
    const job = first
      .call('worktree.tryIt', { team, job: 'setup' })
      .catch(({ message }) => message)
      .finally(() => (hasEnded = true));
    await expect.poll(() => first.heard('output'), { timeout: 30_000 }).not.toEqual([]);

    await second.call('worktree.stop', { job: 'setup' });
    await second.close();
    await first.call('team.show', { team });
    expect({ hasEnded, heard: second.heard('output') }).toEqual({ hasEnded: false, heard: [] });
    client();
    await first.close();
    expect(await job).toBe('It was stopped.');
  });
});

it('ends the watch of a repository with the page that asked for it', async () => {
  const { connect, first, repo } = await hosted();
  const sent = [];
  let reload;
  const page = pageConnection(connect, {
    send: (event) => sent.push(event),
    onPageGone: (listener) => (reload = listener),
  });
  onTestFinished(() => page().close());
  const old = page();
  await old.call('worktree.watch', { repo: repo.path });
  repo.git('branch', 'before');
  await expect.poll(() => sent).not.toEqual([]);

  reload();
  // A call that was on its way starts nothing either.
  await expect(old.call('worktree.watch', { repo: repo.path })).rejects.toThrow('closed');
  sent.length = 0;
  await first.call('worktree.watch', { repo: repo.path });
  repo.git('branch', 'after');
  await expect.poll(() => first.heard('repo')).not.toEqual([]);
  expect(sent).toEqual([]);
});

it("lets a teammate's shell only read", async () => {
  const { client, add } = await hosted();
  const agent = client({ isAgent: true });
  await add('Cart');
  expect(await agent.call('task.list', { team })).toHaveLength(1);
  for (const name of ['team.start', 'team.delete', 'runtime.setKey']) {
    await expect(agent.call(name, { team })).rejects.toThrow('Only the user');
  }
});

it('starts no run that was on its way when the runtime closed', async () => {
  const { first, repo } = await hosted();
  const run = first.call('team.run', { name: 'late', repo: repo.path, goal: 'Build the shop.' });
  const refused = expect(run).rejects.toThrow('Kumiki is closing.');
  await first.close();
  await refused;
  expect(repo.git('branch', '--list', 'kumiki/late/*')).toBe('');
});

it("keeps expired trash when a teammate's shell lists the worktrees", async () => {
  const { client, first, repo } = await hosted();
  const path = join(scratch(), 'spare');
  repo.git('worktree', 'add', '--detach', path);
  await first.call('worktree.remove', { path });
  onTestFinished(() => void vi.useRealTimers());
  const leftAfterListing = async ({ call }) => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 86_400_000 });
    await call('worktree.list', { repo: repo.path });
    vi.useRealTimers();
    return first.call('trash.list', { repo: repo.path });
  };

  expect(await leftAfterListing(client({ isAgent: true }))).toHaveLength(1);
  expect(await leftAfterListing(first)).toEqual([]);
});
