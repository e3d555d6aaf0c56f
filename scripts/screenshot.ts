/**
 * Takes the pictures in docs/images, by following the tutorial in the built window. The model is the
 * demo's script. It needs a display, and pngquant to make the files small.
 *
 * Given a folder, it also saves each view there in the light theme, at the smallest size.
 */
import { execa } from 'execa';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Desktop } from '../e2e/support/desktop';
import { button, fillNewTeam, members, topBar } from '../e2e/window/moves';
import { lead } from '../src/main/demo/lead';
import { GOAL } from '../src/main/demo/plan';
import { STARTING_FILES } from '../src/main/demo/project/start';
import { teammate } from '../src/main/demo/teammate';
import { call, cast, hold } from '../test/support/model';
import { makeRepo } from '../test/support/repo';

const SIZE = [1280, 800];
const SMALLEST = [980, 560];
const [tour] = process.argv.slice(2);

const desktop = new Desktop();
const secondRow = hold();
const replyOf = ({ words, tool, input }) => [words || [], tool ? call(tool, input) : []];
const question = call('AskUser', {
  question: 'Is tax due on the full price, or on the discounted one?',
  options: ['The discounted price', 'The full price'],
});
const script = cast({
  'team-lead': (turn) => (turn.step === 0 ? question : replyOf(lead(turn))),
  '*': async (turn) => {
    const move = await teammate(turn, { canTest: true, meet: async () => {} });
    const waits = move.tool === 'TaskUpdate' && Number(turn.task.id) > 3;
    return waits ? secondRow.before(replyOf(move)) : replyOf(move);
  },
});

async function capture(subject, path?) {
  // Panels and the graph's camera move by script, which `animations` does not stop.
  await desktop.page.waitForTimeout(700);
  return subject.screenshot({ path, animations: 'disabled' });
}

async function picture(name, subject = desktop.page) {
  await desktop.page.mouse.move(0, 0);
  const options = ['--nofs', '--strip', '--force', '--output', `docs/images/${name}.png`];
  await execa('pngquant', [...options, '-'], { input: await capture(subject) });
  if (tour === undefined) return;
  await desktop.resize(SMALLEST);
  await desktop.setTheme('light');
  await capture(desktop.page, join(tour, `${name}.png`));
  await desktop.resize(SIZE);
  await desktop.setTheme('dark');
}

try {
  mkdirSync('docs/images', { recursive: true });
  const key = desktop.env.ANTHROPIC_API_KEY;
  delete desktop.env.ANTHROPIC_API_KEY;
  makeRepo(join(desktop.env.HOME, 'bento-shop'), STARTING_FILES, desktop.env);
  await desktop.serve(script);
  const page = await desktop.launch({ args: ['--force-device-scale-factor=1'], size: SIZE });
  page.setDefaultTimeout(120_000);
  const dialog = page.getByRole('dialog');
  const card = (id) => page.locator(`[data-task="${id}"]`);
  await desktop.setTheme('dark');

  await page.getByLabel('Anthropic API key').waitFor();
  await picture('first-screen');
  await page.getByLabel('Anthropic API key').fill(key);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'New team…' }).waitFor();

  await fillNewTeam(desktop, { Repository: '~/bento-shop', Goal: GOAL, Name: 'receipts' });
  await dialog.getByLabel('Draft first').check();
  await dialog.getByText('Proposed.').first().waitFor();
  await picture('new-team', dialog);
  await button(dialog, 'Draft the tasks').click();
  await dialog.waitFor({ state: 'hidden' });

  await desktop.showView('Needs you');
  await page.keyboard.press('ControlOrMeta+\\');
  const answer = page.getByRole('main').getByRole('button', { name: 'The discounted price' });
  await answer.waitFor();
  await picture('needs-you');
  await answer.click();

  await desktop.showView('Task graph');
  await page.getByText('Edit the tasks as you like').waitFor();
  await members(page).getByText('carol').waitFor();
  await picture('draft');
  await button(topBar(page), 'Start').click();

  await members(page).getByRole('button', { name: /^bob/ }).click();
  await card(5).getByText('Collides').waitFor();
  await picture('window');
  secondRow.release();

  await topBar(page).getByText('8 of 8 landed').waitFor();
  await desktop.call('team.wait', { team: 'receipts' });
  await card(6).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Take back…' }).click();
  await dialog.getByRole('listitem').first().waitFor();
  await picture('take-back', dialog);
  await page.keyboard.press('Escape');
  await page.keyboard.press('ControlOrMeta+\\');

  await desktop.showView('Activity');
  await picture('activity');
  await desktop.showView('Worktrees');
  await page.getByRole('main').getByText('Safe').first().waitFor();
  await picture('worktrees');
  await desktop.showView('Task graph');

  await button(topBar(page), 'Merge into main…').click();
  await dialog.getByText('The check passes').first().waitFor();
  await picture('merge');
} finally {
  await desktop.close();
}
