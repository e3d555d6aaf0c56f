import { PNG, SITE, startGitHub } from '../test/support/github';
import { call, cast, complete, createTask, on, spawn, story, write } from '../test/support/model';
import { expect, expectAccessible, test } from './support/test';
import { button, fillNewTeam, topBar } from './window/moves';

const BRANCH = 'kumiki/issue-3/main';

const script = cast({
  'team-lead': story(
    on('prompt', [createTask('cart'), createTask('tax'), spawn('alice')], 'Started.'),
    on('whole team is idle', 'All done.'),
  ),
  alice: story(
    on('took it back', write('tax.js', 'tax = 0.2\n'), complete()),
    on(
      'yours: cart',
      write('cart.js', 'debugger\n'),
      complete(),
      write('cart.js', 'c = []\n'),
      complete(),
    ),
    on('yours: tax', write('tax.js', 'tax = 9\n'), complete()),
    on('yours: Address the comments', write('cart.js', 'cart = []\n'), complete()),
    on('yours: Fix the pull request', write('total.js', 'total = 0\n'), complete()),
  ),
  'task-reviewer': story(
    on('Review task', ({ letter }) => {
      const finding = { path: 'cart.js', line: 1, text: 'Take the debugger out.' };
      const isFirst = letter.text.includes('+debugger') && !letter.text.includes('first review');
      return call('SubmitReview', { findings: isFirst ? [finding] : [] });
    }),
  ),
});

/** Sends a file to the focused field, as the clipboard or a file manager would. */
function sendFile(field, how, name, bytes) {
  return field.evaluate(
    (area, [how, name, bytes]) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      area.dispatchEvent(
        how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init),
      );
    },
    [how, name, [...Buffer.from(bytes)]],
  );
}

test('an issue with a screenshot becomes a pull request, whose failed check is fixed', async ({
  desktop,
}) => {
  // Four runs and two starts of the window. Each wait has its own limit.
  test.slow();
  const { repo, root, env } = desktop;
  repo.commit({ 'docs/pricing.md': 'Prices\n' });
  const github = await startGitHub(root, repo);
  Object.assign(env, github.env);
  repo.git('push', '-q', 'origin', 'main');
  github.addIssue(3, 'The shop has no cart', 'See the screenshot.');
  github.state.comments[3] = [github.post('ann', 'It needs tax too.')];
  const server = await desktop.serve(script);
  let page = await desktop.launch();
  const heard = (name) =>
    server
      .requestsOf(name)
      .map(({ text, results }) => text + JSON.stringify(results))
      .join();
  const landed = async (count) => {
    await expect(topBar(page)).toContainText(`${count} of ${count} landed`);
    await expect
      .poll(async () => (await desktop.call('team.summary', { team: 'issue-3' })).state)
      .toBe('ended');
  };

  await test.step('start from the issue, with files and a path', async () => {
    const form = await fillNewTeam(desktop, { Issue: '3', Check: 'cat *.js' });
    const goal = form.getByLabel('Goal', { exact: true });
    await goal.pressSequentially('Mind @pric');
    await expect(page.getByRole('option', { name: 'docs/pricing.md' })).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(page.getByRole('listbox', { name: 'Paths' })).toBeHidden();
    await goal.pressSequentially('i');
    await expect(page.getByRole('option', { name: 'docs/pricing.md' })).toBeVisible();
    await page.keyboard.press('Enter');
    await expect(goal).toHaveValue('Mind `docs/pricing.md` ');

    await sendFile(goal, 'paste', 'sketch.png', PNG);
    await expect(form.getByRole('img', { name: 'sketch.png' })).toBeVisible();
    await sendFile(goal, 'drop', 'wrong.txt', 'Not this.');
    await button(form, 'Remove wrong.txt').click();
    await sendFile(goal, 'drop', 'spec.md', 'Tax is a fifth.');
    await expect(form.getByRole('listitem')).toHaveText([/sketch.png/, /spec.md/]);
    await button(form, 'More options').click();
    await form.getByLabel('Have an agent review each task').check();
    await goal.press('ControlOrMeta+Enter');
    await landed(2);

    for (const name of ['team-lead', 'alice', 'task-reviewer']) {
      const [{ body, text }] = server.requestsOf(name);
      const images = body.messages[0].content.filter(({ type }) => type === 'image');
      expect(images.map(({ source }) => source.data)).toEqual(
        Array(2).fill(PNG.toString('base64')),
      );
      expect(text).toMatch(/It needs tax too[^]*Tax is a fifth/);
      expect(text).not.toContain('Not this.');
    }
    expect(heard('alice')).toContain('Take the debugger out.');
    expect(repo.show(BRANCH, 'cart.js')).toBe('c = []');
  });

  await test.step('attach a file to a task, and take it back', async () => {
    const card = page.locator('.react-flow__node').getByText('tax', { exact: true });
    await card.click();
    await button(page, 'Edit the description').click();
    const description = page.getByRole('textbox', { name: 'Description' });
    await sendFile(description, 'drop', 'rates.csv', 'standard,0.2');
    await expect(button(page, 'Remove rates.csv')).toBeVisible();
    await description.press('ControlOrMeta+Enter');
    await button(page.getByRole('dialog'), 'Continue').click();
    await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('rates.csv');
    await expect(description).toBeHidden();
    await card.click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Take back…' }).click();
    const dialog = page.getByRole('dialog', { name: 'Take back #2?' });
    await dialog.getByLabel('Reason').fill('The rate is wrong.');
    await button(dialog, 'Take back').click();
    await expect.poll(() => heard('alice')).toMatch(/The rate is wrong[^]*standard,0\.2/);
    await landed(2);
    expect(repo.git('log', '--format=', '-p', BRANCH, '--', 'tax.js')).toMatch(
      /^[^@]*@@.*\n\+tax = 0\.2$/,
    );
  });

  const merge = page.getByRole('dialog');
  await test.step('ask for changes in the merge dialog', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+M');
    await button(merge.getByRole('group', { name: 'cart.js' }), 'Comment on line 1').click();
    await merge.getByRole('textbox', { name: 'Comment' }).fill('Call it cart.');
    await page.keyboard.press('Enter');
    await button(merge, 'Ask for changes').click();
    await landed(3);
    expect(heard('alice')).toContain('Call it cart.');
  });

  await test.step('open the pull request', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+M');
    await merge.getByRole('radio', { name: 'Pull request' }).check();
    await merge.getByLabel('Title').press('Enter');
    await expect(merge).toContainText(`${SITE}/pull/7`);
    await button(merge, 'Close').click();
    expect(github.state.pulls).toMatchObject([
      { title: 'The shop has no cart', body: expect.stringContaining(`Closes ${SITE}/issues/3`) },
    ]);
  });

  await test.step('hear of its failed check once, across a restart, and push the fix', async () => {
    const failed = github.git('rev-parse', BRANCH);
    github.addJob('test', '2026-01-01T00:00:01.1Z total is not defined\n##[error]Exit code 1.\n');
    await button(page, 'Refresh').click();
    await expect(page.getByRole('main')).toContainText('is open; checks: 1 failed');
    await expect(page.getByText('Every task has landed.')).toBeHidden();
    await desktop.quit('SIGKILL');
    github.state.comments[7] = [github.post('bob', 'Thanks!')];
    page = await desktop.launch();
    await desktop.showView('Needs you');
    const needs = page.getByRole('list', { name: 'Needs you' });
    await expect(needs).toContainText('bob commented');
    await expect(needs.getByText('The check "test" failed')).toHaveCount(1);
    const card = needs.getByRole('group', { name: 'The check "test" failed' });
    await expect(card).toContainText('total is not defined');
    await expectAccessible(desktop);
    await button(card, 'Hand to the team').click();

    await expect.poll(() => github.git('rev-parse', `${BRANCH}^`)).toBe(failed);
    expect(heard('alice')).toContain('total is not defined');
    expect(github.git('ls-tree', '--name-only', BRANCH).split('\n')).toEqual([
      'README.md',
      'cart.js',
      'docs',
      'tax.js',
      'total.js',
    ]);
    expect(github.git('rev-list', '--count', `main..${BRANCH}`)).toBe('4');
    expect(github.git('rev-parse', 'main')).toBe(repo.git('rev-parse', 'main'));
    await expect(needs).not.toContainText('The check');
  });
});
