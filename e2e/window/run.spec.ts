import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  call,
  cast,
  complete,
  createTask,
  hold,
  meeting,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect, expectAccessible, test } from '../support/test';
import { button, chooseForTeam, fillNewTeam, members, oneTask, teams, topBar } from './moves';

const read = (path) => call('read', { file_path: path });

/** Two sides write one file at once, so the second conflicts. The top fails the check once. */
function diamond(held) {
  const together = meeting(2);
  const side = (name) =>
    on(
      `yours: ${name}`,
      read('base.txt'),
      together([write(`${name}.txt`, name), write('shared.txt', `${name}\n`)]),
      complete(),
      ({ result }) => (result.isError ? write('shared.txt', 'left and right\n') : 'Landed.'),
      complete(),
      'Resolved and landed.',
    );
  const plan = [
    createTask('base', { owner: 'alice', activeForm: 'Laying the base' }),
    createTask('left', { blockedBy: ['1'], owner: 'bob' }),
    createTask('right', { blockedBy: ['1'], owner: 'carol' }),
    createTask('top', { blockedBy: ['2', '3'], owner: 'alice' }),
    ...['alice', 'bob', 'carol'].map((name) => spawn(name)),
  ];
  return cast({
    'team-lead': story(
      on('prompt', plan, 'Started.'),
      on('Keep it small', 'I will.'),
      on('idle_notification', 'The diamond has landed.'),
    ),
    '*': story(
      on('yours: base', write('base.txt', 'the base'), held.before(complete()), 'Landed.'),
      side('left'),
      side('right'),
      on(
        'yours: top',
        [read('left.txt'), read('right.txt'), write('top.txt', 'BROKEN')],
        complete(),
        write('top.txt', 'top'),
        complete(),
        'Landed.',
      ),
    ),
  });
}

test('a diamond lands through a conflict and a failed check, beside a dirty checkout', async ({
  desktop,
}) => {
  const { repo } = desktop;
  repo.write({ 'README.md': '# Mine, uncommitted\n', 'notes.txt': 'untracked\n' });
  const checkout = () => [repo.git('status', '--porcelain=v2', '--branch'), repo.git('diff')];
  const before = checkout();
  const held = hold();
  const server = await desktop.serve(diamond(held));
  const page = await desktop.launch();

  const form = await fillNewTeam(desktop, {
    Goal: 'Build the diamond',
    Check: '! grep -H BROKEN *.txt',
  });
  await expect(form.getByLabel('Include my uncommitted changes (2 files)')).not.toBeChecked();
  await button(form, 'Start team').click();

  await expect(teams(page).getByRole('button', { name: /build-diamond.*Running/ })).toBeVisible();
  await expect(page.getByRole('main').getByText('Laying the base')).toBeVisible();
  await expect(
    members(page).getByRole('button', { name: /team-lead|alice|bob|carol/ }),
  ).toHaveCount(4);
  const lead = page.getByRole('complementary', { name: 'Chat with team-lead' });
  await lead.getByRole('textbox').fill('Keep it small');
  await page.keyboard.press('Enter');
  await expect(lead.getByText('I will.')).toBeVisible();
  await expectAccessible(desktop);
  held.release();

  await expect(page.getByRole('main').getByText('Every task has landed.')).toBeVisible();
  await expect(topBar(page).getByText('4 of 4 landed')).toBeVisible();
  await expect(lead.getByText('The diamond has landed.').last()).toBeVisible();

  const branch = 'kumiki/build-diamond/main';
  expect(repo.show(branch, 'shared.txt')).toBe('left and right');
  expect(repo.show(branch, 'top.txt')).toBe('top');
  expect(repo.filesAt(branch)).not.toContain('notes.txt');
  const results = ['alice', 'bob', 'carol'].flatMap((name) =>
    server
      .requestsOf(name)
      .at(-1)
      .history.flatMap((turn) => turn.results),
  );
  expect(results.filter(({ name, isError }) => name === 'read' && !isError)).toHaveLength(4);
  expect(results.filter(({ isError }) => isError)).toMatchObject([
    { name: 'TaskUpdate', text: expect.stringContaining('top.txt:BROKEN') },
    { name: 'TaskUpdate', text: expect.stringContaining('shared.txt') },
  ]);
  expect(checkout()).toEqual(before);
});

test('with no key the first screen offers the demo, which says what is scripted', async ({
  desktop,
}) => {
  delete desktop.env.ANTHROPIC_API_KEY;
  const page = await desktop.launch();
  await expect(page.getByLabel('Anthropic API key')).toBeVisible();
  await expectAccessible(desktop);

  await button(page, 'Run the demo').click();
  await expect(page.getByText('Only the model is scripted.')).toBeVisible();
  await expect(
    members(page).getByRole('button', { name: /team-lead|alice|bob|carol/ }),
  ).toHaveCount(4);
  await expect(topBar(page).getByText('8 of 8 landed')).toBeVisible({ timeout: 180_000 });
  await expect(page.getByRole('main').getByText('Every task has landed.')).toBeVisible();
});

test('a draft waits for Start; the run can be paused, set, stopped, resumed and deleted', async ({
  desktop,
}) => {
  const held = hold();
  const server = await desktop.serve(oneTask(held));
  const page = await desktop.launch();
  const form = await fillNewTeam(desktop, { Goal: 'Add a cart', Name: '買い物かご' });
  await form.getByLabel('Draft first').check();
  await button(form, 'Draft the tasks').click();

  await expect(page.getByText('Edit the tasks as you like, then press Start.')).toBeVisible();
  expect(server.requestsOf('alice')).toEqual([]);
  await expect(members(page).getByRole('button', { name: /^alice/ })).toContainText(
    'Waits for Start',
  );

  await test.step('typed notes outlive their dialog, and keep what was added meanwhile', async () => {
    const team = '買い物かご';
    const notes = page.getByRole('dialog', { name: 'Team notes' });
    await chooseForTeam(page, 'Team notes…');
    await notes.getByRole('textbox').fill('- Prices are in yen.');
    await page.keyboard.press('Escape');
    await desktop.call('notes.write', { team, text: '- Use tabs.' });
    await chooseForTeam(page, 'Team notes…');
    await expect(notes.getByRole('textbox')).toHaveValue('- Prices are in yen.');
    await notes.getByLabel('Keep these notes').check();
    await button(notes, 'Save').click();
    await expect(notes).toBeHidden();
    const { text, kept } = await desktop.call('notes.read', { team });
    expect(text.split('\n').sort()).toEqual(['- Prices are in yen.', '- Use tabs.']);
    expect(kept).toBe(text);
  });

  await button(topBar(page), 'Start').click();
  await held.reached;
  expect(JSON.stringify(server.requestsOf('alice').at(-1).body)).toContain('Prices are in yen.');

  await button(topBar(page), 'Pause').click();
  await expect(page.getByText('No new model call is made until you resume.')).toBeVisible();
  await expect(button(topBar(page), 'Resume')).toBeFocused();
  await chooseForTeam(page, 'Team settings…');
  await page.getByLabel('Check', { exact: true }).fill('test -f cart.js');
  await expectAccessible(desktop);
  // A save that waits for another process goes on once its dialog is closed.
  const lock = join(desktop.env.KUMIKI_HOME, 'teams/買い物かご/config.json.lock');
  mkdirSync(lock);
  await button(page, 'Save').click();
  await button(page, 'Close').click();
  rmdirSync(lock);
  await button(topBar(page), 'Resume').click();

  await chooseForTeam(page, 'Delete team…');
  const deletion = page.getByRole('alertdialog');
  await expect(button(deletion, 'Cancel')).toBeFocused();
  await button(deletion, 'Delete team').click();
  await expect(deletion.getByRole('alert')).toContainText('alice');
  await page.keyboard.press('Escape');

  await button(topBar(page), 'Stop').click();
  await button(page, 'Stop the team').click();
  await expect(page.getByText('The run was stopped.')).toBeVisible();
  held.release();
  await button(topBar(page), 'Resume').click();
  await expect(page.getByRole('main').getByText('Every task has landed.')).toBeVisible();
  const task = await desktop.call('task.get', { team: '買い物かご', id: '1' });
  expect(task.metadata.kumiki.check).toMatchObject({ command: 'test -f cart.js', passed: true });

  await chooseForTeam(page, 'Delete team…');
  await button(deletion, 'Delete team').click();
  await expect(page.getByText(/These stay/)).toContainText(
    'kumiki/買い物かご/main: It holds unmerged work.',
  );
  await expect(teams(page).getByText('買い物かご')).toBeHidden();
  expect(desktop.repo.show('kumiki/買い物かご/main', 'cart.js')).toBe('cart');
});
