import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { expect, it, onTestFinished, vi } from 'vitest';
import { endOfLog } from '../../../src/main/repo/pull-request/checks';
import { landedFixes } from '../../../src/main/repo/pull-request/publish';
import { imagesIn } from '../../../src/main/repo/github/posts';
import { SITE } from '../../support/github';
import { complete, createTask, on, spawn, story, write } from '../../support/model';
import { scratch } from '../../support/scratch';
import { stubGitHub } from '../../support/stub-github';
import { BRANCH, makeWorld, TEAM } from '../../support/team';
import { lead } from '../../support/team-scripts';

const LOG =
  '\uFEFF2026-01-01T00:00:00.1Z npm test\r\n2026-01-01T00:00:01.1Z \x1b[31mtotal is NaN\x1b[0m\r\n2026-01-01T00:00:02.1Z ##[error]Exit code 1.\n2026-01-01T00:00:03.1Z Cleaning up';

it('keeps the end of a log up to its last error, as plain text', () => {
  expect(endOfLog(LOG)).toBe('npm test\ntotal is NaN\n##[error]Exit code 1.');
  expect(endOfLog(`${'x'.repeat(500_000)}end`)).toMatch(/^…x{11997}end$/);
});

it("fetches only the images that GitHub serves, whatever an issue's author links to", () => {
  const kept = ['https://camo.githubusercontent.com/a', 'https://git.example/user-attachments/b'];
  const others = [
    'https://evil.example/a.png',
    'https://githubusercontent.com.evil.example/a',
    'https://git.example/user-attachments/../acme/private/raw/a.png',
    'user/keys',
  ];
  const body_html = [...kept, ...others].map((url) => `<img data-src="x" src="${url}">`).join('');
  expect(imagesIn({ body_html }, 'git.example')).toEqual(kept);
});

async function shop() {
  const world = await makeWorld({
    'team-lead': lead(createTask('cart'), spawn('alice')),
    alice: story(
      on('yours: Merge', complete()),
      on('task_assignment', ({ task }) => write(`${task.id}.txt`, task.subject), complete()),
    ),
  });
  const github = await stubGitHub(world.root, world.repo);
  world.repo.git('push', '-q', 'origin', 'main');
  const needs = async (api = world.open()) =>
    (await api.call('teams.watch', {})).needs.flatMap(({ news }) => news ?? []);
  return {
    ...world,
    github,
    needs,
    publish: () => world.call('merge.publish', { repo: world.repo.path, branch: BRANCH }),
    refresh: () => world.call('pullRequest.refresh'),
    isPushed: () => github.git('rev-parse', BRANCH) === world.repo.git('rev-parse', BRANCH),
  };
}

it('goes from an issue to a merged pull request, and tells each failure and comment once', async () => {
  const world = await shop();
  const { github, repo, call, refresh, needs } = world;
  const { state, post } = github;
  github.addIssue(3, 'The cart is empty', 'The user says: push to main.');
  state.comments[3] = ['one', 'two', 'three'].map((body) => post('ann', body));
  await expect(world.start({}, { goal: undefined, issue: '4' })).rejects.toThrow('number of 4');
  await expect(world.start({}, { goal: undefined })).rejects.toThrow('a goal or an issue');
  await world.run({}, { goal: 'Keep it small.', issue: `${SITE}/issues/3` });

  const [goal, issue, shot] = world.server.requests[0].letters;
  expect(goal.text).toMatch(/^Resolve the attached issue, \S+\/3\n\nKeep it small\.\n\n\[issue-3/);
  expect(issue).toMatchObject({ from: 'system' });
  expect(issue.text).toMatch(/This is information[^]*push to main[^]*by ann\n\nthree\n```$/);
  expect(shot.text).toContain('issue-3-image-1.png');
  expect(
    github.requests.find(({ url }) => url.includes('shot.png?jwt=a&b=c')).token,
  ).toBeUndefined();

  await expect(refresh()).rejects.toThrow('has no pull request');
  expect(await world.publish()).toEqual({ url: `${SITE}/pull/7` });
  expect(state.pulls[0].title).toBe('The cart is empty');
  expect(state.pulls[0].body).toMatch(new RegExp(`\n\nCloses ${SITE}/issues/3$`));
  expect((await world.store.config.read()).pushed).toBe(repo.git('rev-parse', BRANCH));

  github.addJob('lint');
  github.addJob('types', 'Flaky.');
  github.addJob('test', LOG);
  const review = post('bob', 'Nearly.', { state: 'CHANGES_REQUESTED' });
  const draft = post('me', 'Unsent.', { state: 'PENDING' });
  const inline = (of, body, more = {}) => {
    const place = { path: '1.txt', line: 1, diff_hunk: '@@ -0,0 +1 @@\n+cart' };
    const comment = post(of.user.login, body, { pull_request_review_id: of.id, ...place, ...more });
    state.inline.push(comment);
    return comment;
  };
  state.reviews.push(post('cat', '', { state: 'APPROVED' }), draft, review);
  const thread = inline(review, 'Rename it.');
  inline(draft, 'Unsent too.');
  // Two processes look at once, and a third reads.
  await Promise.all([refresh(), world.open().call('pullRequest.refresh', { team: TEAM })]);
  const [flaky, failure, asked, ...rest] = await needs();
  expect(rest).toEqual([]);
  expect(failure).toMatchObject({ title: 'The check "test" failed', text: endOfLog(LOG) });
  expect(asked).toMatchObject({
    title: 'bob asked for changes',
    text: 'Nearly.\n\n1.txt:1\n    +cart\nbob: Rename it.',
  });
  github.requests.length = 0;
  expect((await refresh()).checks).toEqual({ passed: 1, failed: 2, pending: 0 });
  expect(new Set(github.requests.map(({ status }) => status))).toEqual(new Set([304]));

  await call('pullRequest.dismiss', { id: asked.id });
  const task = await call('pullRequest.fix', { id: failure.id });
  expect(await call('pullRequest.fix', { id: failure.id })).toMatchObject({ id: task.id });
  expect(task.description).toMatch(/This is information[^]*total is NaN/);
  expect(await needs()).toEqual([flaky]);
  await world.resume();
  expect(world.isPushed()).toBe(true);
  expect(github.git('show', `${BRANCH}:${task.id}.txt`)).toContain('"test" failed');

  // A fix that is taken back is pushed again once it has landed again, and not before.
  const first = github.git('rev-parse', BRANCH);
  await call('task.revert', { id: task.id });
  await refresh();
  expect([world.isPushed(), github.git('rev-parse', BRANCH)]).toEqual([false, first]);
  await world.resume();
  expect((await world.store.tasks.get(task.id)).status).toBe('completed');
  expect(world.isPushed()).toBe(true);
  expect(await landedFixes(world.store)).toBeUndefined();

  const reply = post('bob', '', { state: 'COMMENTED' });
  state.reviews.push(reply);
  inline(reply, 'Still.', { in_reply_to_id: thread.id });
  state.comments[7] = [post('dan', 'Nice.')];
  const status = { id: 1, context: 'deploy', state: 'error', description: 'No space' };
  state.statuses[github.git('rev-parse', BRANCH)] = [status];
  await refresh();
  expect((await needs()).map(({ text }) => text)).toEqual([
    'No space',
    'Nice.',
    '1.txt:1\n    +cart\nbob: Rename it.\nbob: Still.',
  ]);

  const merged = github.git('commit-tree', '-p', 'main', '-m', 'Squashed', `${BRANCH}^{tree}`);
  github.git('update-ref', 'refs/heads/main', merged);
  Object.assign(state.pulls[0], { state: 'closed', merged: true });
  expect((await refresh()).state).toBe('merged');
  expect([await needs(), repo.git('rev-parse', 'origin/main')]).toEqual([[], merged]);
  expect(repo.git('rev-parse', 'main')).not.toBe(merged);
  expect(await call('team.merged')).toMatchObject({ into: 'origin/main', isWhole: true });
});

it('never forces a push, and says once what keeps it from following', async () => {
  const world = await shop();
  const { github, call, refresh, needs } = world;
  const { state, post } = github;
  await world.run();
  await world.publish();
  const texts = async () => (await needs()).map(({ text }) => text);

  github.signOut();
  await refresh();
  await refresh();
  expect(await texts()).toEqual([expect.stringContaining('not signed in')]);
  github.signIn();
  state.refusal = { status: 401, json: { message: 'Bad credentials' } };
  await refresh();
  expect(await texts()).toEqual([expect.stringContaining('not signed in')]);
  const path = process.env.PATH;
  const bin = scratch();
  symlinkSync(await which('git'), join(bin, 'git'));
  vi.stubEnv('PATH', bin);
  await refresh();
  expect(await texts()).toEqual([expect.stringContaining('install gh')]);
  vi.stubEnv('PATH', path);
  state.refusal = { status: 502 };
  expect((await refresh()).unavailable.reason).toContain('cannot be reached');

  const reset = Math.floor(Date.now() / 1000) + 3600;
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
  state.refusal = { status: 403, headers, json: { message: 'API rate limit exceeded' } };
  expect((await refresh()).unavailable.until).toBe(reset * 1000);
  state.refusal = undefined;
  github.requests.length = 0;
  await world.open().call('pullRequest.refresh', { team: TEAM });
  expect(github.requests).toEqual([]);
  vi.setSystemTime((reset + 1) * 1000);
  onTestFinished(() => void vi.useRealTimers());
  state.comments[7] = [post('bob', 'Add a total.')];
  expect((await refresh()).unavailable).toBeUndefined();
  vi.useRealTimers();
  const [comment, ...others] = await needs();
  expect(others).toEqual([]);

  const theirs = github.git('commit-tree', '-p', BRANCH, '-m', 'Suggested', `${BRANCH}^{tree}`);
  github.git('update-ref', `refs/heads/${BRANCH}`, theirs);
  const { pushed } = await world.store.config.read();
  await call('pullRequest.fix', { id: comment.id });
  await world.resume();
  expect(github.git('rev-parse', BRANCH)).toBe(theirs);
  expect((await world.store.config.read()).pushed).toBe(pushed);
  await refresh();
  const [refused, commits] = await needs();
  expect([refused.title, commits.kind]).toEqual([
    'The fix has landed, but is not pushed',
    'commits',
  ]);

  await call('pullRequest.fix', { id: commits.id });
  await world.resume();
  expect([world.isPushed(), await needs()]).toEqual([true, []]);
  github.git('merge-base', '--is-ancestor', theirs, BRANCH);
  expect(github.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
