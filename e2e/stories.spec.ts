import {
  bash,
  call,
  cast,
  complete,
  createTask,
  hold,
  meeting,
  on,
  respond,
  send,
  spawn,
  story,
  write,
} from '../test/support/model';
import { chatOf, openChat, runTeam } from './support/chat';
import { expect, expectAccessible, test } from './support/test';

test('alice’s shutdown is followed under one id, and her log and her file are kept', async ({
  desktop,
}) => {
  const answer = hold();
  await runTeam(
    desktop,
    cast({
      'team-lead': story(
        on('prompt', spawn('alice', { role: 'backend dev' }), 'Spawned.'),
        on('alice is idle', call('RequestShutdown', { name: 'alice' }), 'Asked.'),
        on('shutdown_approved', 'alice has left.'),
      ),
      alice: story(
        on('prompt', write('config.py', 'DEBUG = False\n'), 'Written.'),
        on('shutdown_request', answer.before(respond(true)), 'Bye.'),
      ),
    }),
  );
  const { page } = desktop;
  const { requestId } = await answer.reached;
  const chat = await openChat(desktop, 'alice');
  await expect(
    chat.getByRole('group', { name: 'team-lead asks alice to shut down' }),
  ).toContainText(requestId);

  await desktop.showView('Activity');
  const activity = page.getByRole('main');
  await activity.getByRole('button', { name: requestId }).click();
  await expect(activity.getByRole('article')).toHaveText([/asks alice to shut down.*pending/]);

  answer.release();
  await expect(activity.getByRole('article')).toHaveText([
    /Shutdown approved by alice/,
    /asks alice to shut down/,
  ]);
  await expect(activity.getByRole('img', { name: /^alice: .*working/ })).toBeVisible();
  await expect(chat).toContainText('alice has left the team');
  await chat.getByRole('button', { name: /^Wrote config\.py/ }).click();
  await expect(chat.getByRole('insertion')).toHaveText('DEBUG = False');
  await expectAccessible(desktop);

  const { unlanded } = await desktop.call('team.wait', { team: 'shop' });
  expect(desktop.repo.show(unlanded[0], 'config.py')).toBe('DEBUG = False');
});

test('bob changes nothing until the user approves his second plan', async ({ desktop }) => {
  const server = await runTeam(
    desktop,
    cast({
      'team-lead': story(
        on('prompt', [createTask('Refactor'), spawn('bob', { planRequired: true })], 'Spawned.'),
      ),
      bob: story(
        on(
          'task_assignment',
          [write('early.js', 'x'), bash('touch early.sh')],
          call('SubmitPlan', { plan: 'Rewrite everything' }),
          call('SubmitPlan', { plan: 'Extract one function' }),
          write('auth.js', 'refactored'),
          complete(),
          'Landed.',
        ),
      ),
    }),
    { plans: 'user', mode: 'default' },
  );
  const chat = await openChat(desktop, 'bob');
  const card = chat.getByRole('group', { name: 'bob has a plan for approval' });
  await expect(card).toContainText('Rewrite everything');
  await expect(chat.getByRole('button', { name: /early\.(js|sh) failed/ })).toHaveCount(2);
  await expect(chat.getByRole('status')).toHaveText('Needs you');
  await expect(chat.getByRole('button', { name: 'Mode: Plan first' })).toBeVisible();
  await expectAccessible(desktop);

  await card.getByRole('button', { name: 'Ask for changes…' }).click();
  await desktop.page.keyboard.type('Keep the API\n');
  await expect(card).toContainText('Extract one function');
  await expect(chat.getByRole('button', { name: 'Plan sent back by you' })).toBeVisible();
  expect(server.requestsOf('bob').at(-1).result.text).toContain('Keep the API');

  // In the team's own mode, the write would ask.
  await card.getByLabel('Carry it out in').selectOption('Accept edits');
  await card.getByRole('button', { name: 'Approve' }).click();
  await expect(chat.getByRole('button', { name: 'Completed #1' })).toBeVisible();
  expect(desktop.repo.filesAt('kumiki/shop/main')).toEqual(['README.md', 'auth.js']);
});

test('three reviewers message each other, and the user replies to the lead’s summary', async ({
  desktop,
}) => {
  const names = ['bugs', 'complexity', 'advocate'];
  const allThere = meeting(3);
  const slow = hold();
  const tellPeers = ({ member }) =>
    names.filter((name) => name !== member).map((peer) => send(peer, `Finding of ${member}`));
  const review = (first) =>
    story(on('prompt', allThere(first), 'Reviewed.'), on('Finding of', 'Noted.'));
  await runTeam(
    desktop,
    cast({
      'team-lead': story(
        on('prompt', [names.map((name) => spawn(name, { readOnly: true }))], 'Reviewing.'),
        on('Which is worst?', 'The second one.'),
        on('idle_notification', 'There are **three** findings.'),
      ),
      advocate: review(slow.before(tellPeers)),
      '*': review(tellPeers),
    }),
  );
  const { page } = desktop;
  const bugs = await openChat(desktop, 'bugs');
  await bugs.getByRole('button', { name: 'Open another log beside' }).click();
  await page.getByRole('menuitem', { name: 'advocate' }).click();
  const advocate = chatOf(desktop, 'advocate');
  for (const chat of [bugs, advocate]) {
    await expect(chat.getByText(/^bugs → advocate/)).toContainText('queued');
  }
  await expect(bugs.getByRole('status')).toHaveText('Idle');
  await expect(advocate.getByRole('status')).toHaveText('Working');

  slow.release();
  for (const chat of [bugs, advocate]) {
    await expect(chat.getByText(/^bugs → advocate/)).toContainText('delivered');
  }
  await expect(bugs).toContainText('Finding of advocate');

  await desktop.showView('Needs you');
  const summary = page.getByRole('group', { name: 'The run finished' });
  await expect(summary).toContainText('There are three findings.');
  await summary.getByLabel('Reply to the lead').fill('Which is worst?');
  await page.keyboard.press('Enter');
  await expect(summary).toContainText('The second one.');
  await summary.getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByText('Nothing needs you')).toBeVisible();
});
