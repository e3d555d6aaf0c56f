import { cpSync } from 'node:fs';
import { bash, cast, createTask, hold, on, spawn, steps, story } from '../test/support/model';
import { appendSteps, openChat, runTeam } from './support/chat';
import { expect, expectAccessible, test } from './support/test';

const HOSTILE = `<img src="x" onerror="document.title = 'owned'"><script>document.title = 'owned'</script>

![secret](http://127.0.0.1:9/leak.png) [script](javascript:alert(1)) [file](file:///etc/hosts)
[docs](https://docs.example.test/a)

| a | b |
|---|---|
| 1 | 2 |

- [x] done

\`\`\`html
<iframe src="x"></iframe>
\`\`\``;

test('a model’s text stays text, and a message is sent only when it is meant to be', async ({
  desktop,
}) => {
  const server = await runTeam(
    desktop,
    steps(HOSTILE, 'こんにちは。', `**So far** ${'so good '.repeat(1400)}THE END`),
  );
  const { page, app } = desktop;
  await app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const chat = await openChat(desktop, 'team-lead');
  const log = chat.getByRole('log');

  await test.step('Markdown', async () => {
    await expect(log).toContainText(`<script>document.title = 'owned'</script>`);
    await expect(log.locator('.hljs-name').first()).toHaveText('iframe');
    await expect(log.locator('img, script, iframe')).toHaveCount(0);
    await expect(log.getByRole('link')).toHaveText(['[Image: secret]', 'docs']);
    await log.getByRole('link', { name: 'docs' }).click();
    await expect
      .poll(() => app.evaluate(() => globalThis.opened))
      .toEqual(['https://docs.example.test/a']);
    await log.getByRole('button', { name: 'Copy code' }).click();
    await expect
      .poll(() => app.evaluate(({ clipboard }) => clipboard.readText()))
      .toBe('<iframe src="x"></iframe>');
    await expectAccessible(desktop);
  });

  const composer = chat.getByLabel('Message team-lead');
  await test.step('a draft outlives a reload', async () => {
    await composer.fill('Hello');
    await page.keyboard.press('Shift+Enter');
    await page.reload();
    await openChat(desktop, 'team-lead');
    await expect(composer).toHaveValue('Hello\n');
  });

  await test.step('Enter that confirms a candidate does not send', async () => {
    const input = await page.context().newCDPSession(page);
    await composer.focus();
    await page.keyboard.press('Control+End');
    await input.send('Input.imeSetComposition', {
      text: 'にほん',
      selectionStart: 3,
      selectionEnd: 3,
    });
    await input.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      windowsVirtualKeyCode: 229,
    });
    await input.send('Input.insertText', { text: '日本' });
    await expect(composer).toHaveValue('Hello\n日本');
    await page.keyboard.press('Enter');
    await expect(log).toContainText('こんにちは。');
    await expect(composer).toHaveValue('');
    expect(server.requests.at(-1).letters).toMatchObject([{ from: 'user', text: 'Hello\n日本' }]);
  });

  await test.step('a reply shows while it is written', async () => {
    server.failNext('stalled');
    await composer.fill('More');
    await page.keyboard.press('Enter');
    await expect(log.locator('strong', { hasText: 'So far' })).toBeVisible();
    await expect(log).not.toContainText('THE END');
  });
});

test('a long log follows its end unless scrolled up, and search reaches its start', async ({
  desktop,
}) => {
  const page = await desktop.launch();
  await desktop.call('team.create', { name: 'shop', repo: desktop.repo.path });
  const append = (from, to) => appendSteps(desktop, 'shop', 'team-lead', from, to);
  await append(0, 400);
  await desktop.openTeam('shop');
  const chat = await openChat(desktop, 'team-lead');
  const log = chat.getByRole('log');
  const endOf = (step) => log.getByText(`sum(lines) + ${step};`);

  await expect(endOf(399)).toBeInViewport();
  await append(400, 420);
  await expect(endOf(419)).toBeInViewport();

  await log.hover();
  await page.mouse.wheel(0, -500);
  await expect(endOf(419)).not.toBeInViewport();
  await append(420, 430);
  await expect(endOf(429)).toBeAttached();
  await expect(endOf(416)).toBeInViewport();
  await expect(endOf(429)).not.toBeInViewport();

  await test.step('scrolling up goes past the first page', async () => {
    await expect
      .poll(
        async () => {
          await page.mouse.wheel(0, -2500);
          return Number(
            (
              await log
                .getByText(/^Step \d+/)
                .first()
                .textContent()
            ).match(/\d+/),
          );
        },
        { intervals: [50] },
      )
      .toBeLessThan(340);
    await chat.getByRole('button', { name: 'Jump to the end' }).click();
    await expect(endOf(429)).toBeInViewport();
  });

  await page.keyboard.press('ControlOrMeta+F');
  await page.keyboard.type('(CASE 3)');
  await expect(chat.getByRole('search')).toContainText('1 of 1');
  await expect(log.getByText('passed (case 3).')).toBeInViewport();
  await chat.getByLabel('Search the log', { exact: true }).last().fill('Step 42');
  await expect(chat.getByRole('search')).toContainText('1 of 11');
  await page.keyboard.press('Shift+Enter');
  await expect(log.getByText(/^Step 42:/)).toBeInViewport();
});

test('the activity stays still under its reader, and catches up at the top', async ({
  desktop,
}) => {
  const page = await desktop.launch();
  await desktop.call('team.create', { name: 'shop', repo: desktop.repo.path, draft: true });
  const add = (...subjects) =>
    desktop.call('task.edit', {
      team: 'shop',
      edits: subjects.map((subject) => ({ op: 'create', subject })),
    });
  await add(...Array.from({ length: 60 }, (_, index) => `Step ${index}.`));
  await desktop.openTeam('shop');
  await desktop.showView('Activity');
  const feed = page.getByRole('region', { name: 'Messages, requests and events' });
  const line = feed.getByText('Step 15.');

  await feed.getByText('Step 59.').hover();
  await page.mouse.wheel(0, 900);
  await expect(line).toBeInViewport();
  await add(...Array.from({ length: 40 }, (_, index) => `Late ${index}.`));
  await expect(page.getByText('0 of 100 landed')).toBeVisible();
  await line.click();
  await expect(line).toBeInViewport();

  await page.mouse.wheel(0, -5000);
  await expect(feed.getByText('Late 39.')).toBeInViewport();
});

test('a teammate is watched and steered from its header', async ({ desktop }) => {
  let fault;
  const server = await runTeam(
    desktop,
    cast({
      // It is still thinking about alice's failure when the user acts, so the run has not ended.
      'team-lead': steps([createTask('Build'), spawn('alice')], 'Planned.', hold().before('')),
      alice: story(
        on(
          'task_assignment',
          bash('echo "build" "started"; printf "ti%s " ck ck ck; echo; sleep 600'),
        ),
      ),
    }),
    { mode: 'bypassPermissions' },
    { fault: ({ member }) => (member === 'alice' ? fault : undefined), retryAfter: 50 },
  );
  const { page } = desktop;
  const chat = await openChat(desktop, 'alice');
  const state = chat.getByRole('status').first();

  await expect(chat.getByText('build started')).toBeVisible();
  await test.step('keys, a paste and search act on the log', async () => {
    const [log, composer] = [chat.getByRole('log'), chat.getByLabel('Message alice')];
    await log.press('N');
    await expect(log).toBeFocused();
    await desktop.app.evaluate(({ clipboard }) => clipboard.writeText('- one\n- two'));
    await log.press('ControlOrMeta+V');
    await expect(composer).toHaveValue('- one\n- two');
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await log.press('M');
    await expect(composer).toBeFocused();
    await page.keyboard.press('ControlOrMeta+F');
    await page.keyboard.type('tick ');
    await expect(chat.getByRole('search')).toContainText('1 of 3');
    await page.keyboard.press('Escape');
  });
  await chat.getByRole('button', { name: 'Interrupt' }).click();
  await expect(chat.getByRole('button', { name: /^Run echo.*failed/ })).toBeVisible();
  await expect(chat.getByRole('log')).toContainText(/last that it printed:\s+build started/);

  await chat.getByRole('button', { name: 'Mode: Bypass permissions' }).click();
  await page.getByRole('menuitemradio', { name: 'Ask before changes' }).click();
  await expect(chat.getByRole('button', { name: 'Mode: Ask before changes' })).toBeVisible();
  await chat.getByRole('button', { name: /^Model:/ }).click();
  await page.getByRole('textbox', { name: 'Model' }).fill('claude-sonnet-5-6');
  await page.getByRole('button', { name: 'Change model' }).click();

  fault = 'invalid';
  await chat.getByRole('button', { name: 'Continue' }).click();
  await expect(state).toHaveText('Failed');
  await desktop.showView('Needs you');
  await expect(page.getByRole('group', { name: 'alice has failed' })).toContainText('not valid');

  fault = 'rate_limit';
  await chat.getByRole('button', { name: 'Retry' }).click();
  await expect(chat).toContainText(/Retrying in \d+s/);
  expect(JSON.stringify(server.requestsOf('alice').at(-1).history)).toContain('build started');
  expect(server.requestsOf('alice').at(-1).body.model).toBe('claude-sonnet-5-6');

  await chat.getByRole('button', { name: 'More for alice' }).click();
  await page.getByRole('menuitem', { name: 'Force stop…' }).click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Force stop' }).click();
  await expect(state).toHaveText('Stopped');
});

test('a Claude Code teammate’s log can be read, and nothing is offered that would not work', async ({
  desktop,
}) => {
  cpSync('test/fixtures/claude-code/2.1.47', desktop.env.CLAUDE_CONFIG_DIR, { recursive: true });
  const page = await desktop.launch();
  await desktop.openTeam('cart-fix');
  const chat = await openChat(desktop, 'team-lead');
  await expect(chat.getByRole('button', { name: /^Spawned planner/ })).toBeAttached();
  await expect(chat).toContainText('builder: Declined to shut down');
  await expect(chat).toContainText('waits unread in the inbox');
  await expect(chat.getByRole('button', { name: /^(Mode|Model|Interrupt)/ })).toHaveCount(0);

  await desktop.showView('Activity');
  await expect(page.getByRole('main').getByRole('article').first()).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('{"type"');
  await expect(page.getByRole('main')).toContainText('Claude Code → team-lead planner has shut');
});
