import { once } from 'node:events';
import { createServer } from 'node:http';
import {
  bash,
  call,
  cast,
  complete,
  createTask,
  hold,
  on,
  spawn,
  steps,
  story,
  write,
} from '../test/support/model';
import { openChat, runTeam } from './support/chat';
import { expect, expectAccessible, test } from './support/test';
import { button, oneTask } from './window/moves';

const pendingTypes = async (desktop) =>
  (await desktop.call('request.list', { team: 'shop' })).map(({ type }) => type).sort();

test('needs are answered by keyboard, and one that has just come takes no key', async ({
  desktop,
}) => {
  const [asking, running] = [hold(), hold()];
  const server = await runTeam(
    desktop,
    cast({
      'team-lead': story(on('prompt', [spawn('alice'), spawn('bob')], 'Spawned.')),
      alice: steps(
        running.before(bash('touch made.txt')),
        bash('rm README.md # \u202etxt'),
        'Stopped.',
      ),
      bob: steps(
        asking.before(
          call('AskUser', { question: 'Which store?', options: ['SQLite', 'Postgres'] }),
        ),
      ),
    }),
    { mode: 'default' },
  );
  const { page } = desktop;
  await desktop.showView('Needs you');
  await expect(page.getByText('Nothing needs you')).toBeVisible();

  running.release();
  const permission = page.getByRole('group', { name: 'alice asks to use bash' });
  await expect(permission.getByRole('button', { name: 'Allow once' })).toBeEnabled();
  await expect(permission).toContainText('touch made.txt');
  await expect(permission).toContainText(/grants the whole team Bash\(touch/);
  await page.keyboard.press('a');
  asking.release();
  await expect(page.getByRole('button', { name: /bob has a question/ })).toBeVisible();
  expect(await pendingTypes(desktop)).toEqual(['permission', 'question']);
  await expectAccessible(desktop);

  // The clock stands still, so the card has always only just appeared.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.press('j');
  await page.keyboard.press('ArrowDown');
  const question = page.getByRole('group', { name: 'bob has a question' });
  await expect(question).toBeFocused();
  await page.keyboard.press('1');
  await page.clock.resume();
  await expect(question.getByRole('button', { name: 'Postgres' })).toBeEnabled();
  await page.keyboard.press('2');
  await expect.poll(() => server.requestsOf('bob').at(-1).result?.text).toContain('Postgres');

  await expect(permission).toBeFocused();
  await expect(permission.getByRole('button', { name: 'Always allow' })).toBeEnabled();
  await page.keyboard.press('Shift+A');
  await expect(permission).toContainText('rm README.md # U+202Etxt');
  await expect(permission).not.toBeFocused();
  await expect(permission.getByRole('button', { name: 'Deny…' })).toBeEnabled();
  await page.keyboard.press('j');
  await page.keyboard.press('r');
  await page.keyboard.type('Keep that file\n');
  await expect
    .poll(() => server.requestsOf('alice').at(-1).result)
    .toMatchObject({ isError: true, text: expect.stringContaining('Keep that file') });
  const [first] = await desktop.call('request.list', { team: 'shop', all: true });
  expect(first.answer).toMatchObject({ approve: true, always: true });
});

test('a review goes back with comments on lines, and then lands', async ({ desktop }) => {
  desktop.repo.commit({ 'cart.js': 'const tax = 0.08;\nconst fee = 1;\nexport { tax };\n' });
  const server = await runTeam(
    desktop,
    cast({
      'team-lead': story(on('prompt', [createTask('Raise the tax'), spawn('alice')], 'Spawned.')),
      alice: story(
        on(
          'task_assignment',
          [
            write('cart.js', 'const tax = 0.2;\nexport { tax };\n'),
            write('big.txt', 'line\n'.repeat(5000)),
          ],
          complete('Raised.'),
          write('cart.js', 'const tax = 0.1;\nconst fee = 1;\nexport { tax };\n'),
          complete('Now 10%.'),
          'Landed.',
        ),
      ),
    }),
    { review: true },
  );
  const { page } = desktop;
  await desktop.showView('Needs you');
  const card = page.getByRole('group', { name: /ready for review/ });
  await expect(card.getByRole('button', { name: /^big\.txt/ })).toHaveAttribute(
    'aria-expanded',
    'false',
  );

  await card.getByRole('button', { name: 'Comment on line 1' }).click();
  await page.keyboard.type('It is 10%\n');
  await page.keyboard.press('ArrowUp');
  await expect(card.getByRole('button', { name: 'Comment on removed line 2' })).toBeFocused();
  await page.keyboard.press('Enter');
  await page.keyboard.type('手数料は残す\n');
  await expect(card.locator('.hljs-keyword').first()).toHaveText('const');
  await expectAccessible(desktop);

  await page.reload();
  await desktop.showView('Needs you');
  await card.getByRole('button', { name: 'Send back with 2 comments…' }).click();
  await page.keyboard.press('Enter');
  await expect(card).toContainText('Now 10%.');
  expect(
    server
      .requestsOf('alice')
      .at(-1)
      .history.flatMap(({ results }) => results)
      .map(({ text }) => text)
      .join(),
  ).toMatch(/cart\.js[^]*It is 10%[^]*手数料は残す/);
  expect(desktop.repo.show('kumiki/shop/main', 'cart.js')).toContain('0.08');

  await card.getByRole('button', { name: 'Land', exact: true }).click();
  await page.getByRole('button', { name: 'Review and merge…' }).click();
  await page.getByRole('button', { name: 'Merge', exact: true }).click();
  await expect(page.getByText('Nothing needs you')).toBeAttached();
  expect(desktop.repo.show('main', 'cart.js')).toContain('tax = 0.1;');

  // The card that opened the dialog is gone.
  await button(page, 'Undo').press('Escape');
  await expect(page.getByRole('main').locator(':focus')).toBeVisible();
});

test('an empty account and a spent budget pause the team until the user answers', async ({
  desktop,
}) => {
  let toppedUp = false;
  const server = await desktop.serve(steps(call('TaskList'), call('TeamList'), 'All done.'), {
    fault: ({ step }) => (step === 1 && !toppedUp ? 'no_credit' : undefined),
  });
  const page = await desktop.launch();
  // Only what is written costs anything: a dollar a token.
  const prices = { 'claude-opus-5-6': { input: 0, output: 1e6, cacheRead: 0, cacheWrite: 0 } };
  await desktop.call('settings.write', { settings: { prices } });
  const options = { budget: 0.5 };
  await desktop.call('team.run', { name: 'shop', repo: desktop.repo.path, goal: 'Look', options });
  await desktop.openTeam('shop');
  await page.getByRole('main').getByRole('button', { name: 'Answer' }).click();

  const budget = page.getByRole('group', { name: 'The budget of $0.50 is spent' });
  await budget.getByLabel('New budget').fill('0.6');
  await expect(budget.getByRole('button', { name: 'Go on' })).toBeDisabled();
  await budget.getByLabel('New budget').fill('5000');
  await expect(budget.getByRole('button', { name: 'Go on' })).toBeEnabled();
  await budget.getByLabel('New budget').press('Enter');

  const account = page.getByRole('group', { name: 'The API refuses this account' });
  await expect(account).toContainText('credit');
  toppedUp = true;
  await account.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('group', { name: 'The run finished' })).toContainText('All done.');
  expect((await desktop.call('team.show', { team: 'shop' })).options.budget).toBe(5000);
  expect(server.requests).toHaveLength(4);
});

test('a banner’s Answer goes to its own request, not to the first of all teams', async ({
  desktop,
}) => {
  await desktop.serve(steps(call('TaskList'), call('AskUser', { question: 'Which store?' })));
  const page = await desktop.launch();
  const prices = { 'claude-opus-5-6': { input: 0, output: 1e6, cacheRead: 0, cacheWrite: 0 } };
  await desktop.call('settings.write', { settings: { prices } });
  const team = { repo: desktop.repo.path, goal: 'Look' };
  await desktop.call('team.run', { ...team, name: 'other' });
  await expect.poll(() => desktop.call('request.list', { team: 'other' })).toHaveLength(1);
  await desktop.call('team.run', { ...team, name: 'shop', options: { budget: 0.5 } });
  await desktop.openTeam('shop');
  await expect(page.getByRole('navigation', { name: 'Views' })).toContainText('Needs you2');

  const main = page.getByRole('main');
  await main.getByRole('button', { name: 'Answer' }).click();
  await expect(main.getByRole('group', { name: /^The budget/ })).toBeFocused();

  await desktop.showView('Activity');
  await desktop.showView('Needs you');
  await expect(main.getByRole('group', { name: 'team-lead has a question' })).toBeFocused();
});

/** Reaches the test's own server through the sandbox's proxy, as a package manager would. */
const FETCH = `
const proxy = new URL(process.env.HTTP_PROXY);
const login = btoa(decodeURIComponent(proxy.username) + ':' + proxy.password);
const headers = { 'proxy-authorization': 'Basic ' + login };
const options = { host: '127.0.0.1', port: proxy.port, path: process.argv[2], headers };
require('http').get(options, (response) => response.pipe(process.stdout));`;

test('a setup that wants the network, and a check that is broken, are settled from their cards', async ({
  desktop,
}) => {
  const site = createServer((_, response) => response.end('packages')).listen(0, '127.0.0.1');
  await once(site.unref(), 'listening');
  desktop.repo.commit({ 'fetch.cjs': FETCH });
  await runTeam(desktop, oneTask(), {
    setup: `echo "fetch""ing"; node fetch.cjs http://127.0.0.1:${site.address().port}/ > got.txt`,
    check: 'cat missing.txt',
  });
  const { page } = desktop;
  const chat = await openChat(desktop, 'alice');
  await expect(chat.getByRole('log')).toContainText('fetching');

  const main = page.getByRole('main');
  await main.getByRole('button', { name: 'Answer' }).click();
  await expect(main.getByRole('group')).toContainText('127.0.0.1');
  await main.getByRole('button', { name: 'Allow for this run' }).click();

  const broken = main.getByRole('group', { name: /^The check fails/ });
  await expect(broken).toContainText('missing.txt: No such file');
  await expectAccessible(desktop);
  await broken.getByRole('button', { name: 'Change the check…' }).click();
  await page.getByLabel('Check', { exact: true }).fill('grep packages got.txt');
  await page.keyboard.press('Enter');
  await expect(main.getByRole('group', { name: 'The run finished' })).toBeVisible();
  expect(desktop.repo.show('kumiki/shop/main', 'cart.js')).toBe('cart');
  site.close();
});
