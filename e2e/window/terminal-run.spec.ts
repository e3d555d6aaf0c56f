import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { steps } from '../../test/support/model';
import { openChat } from '../support/chat';
import { BUILD } from '../support/desktop';
import { expect, test } from '../support/test';

test("a terminal's run streams in the window from its first word, and outlives the window", async ({
  desktop,
}) => {
  // The reply goes on until the test ends.
  const server = await desktop.serve(steps(`First ${'word '.repeat(50_000)}`), { pace: 50 });
  const terminal = { cwd: desktop.repo.path, env: desktop.env };
  const kumiki = (...args) =>
    spawn(process.execPath, [join(BUILD, 'main/cli.js'), ...args], terminal);
  const run = kumiki('run', 'Talk', '--team', 'shop');
  const ended = once(run, 'exit');
  try {
    await expect.poll(() => server.requests).toHaveLength(1);
    await desktop.launch();
    await desktop.openTeam('shop');
    const log = (await openChat(desktop, 'team-lead')).getByRole('log');
    await expect(log).toContainText('First word word');
    const shown = async () => (await log.innerText()).length;
    await expect.poll(shown).toBeGreaterThan((await shown()) + 100);

    await desktop.quit();
    const following = kumiki('follow', '--team', 'shop');
    expect(String(await once(following.stderr, 'data'))).toContain('shop works on');
    run.kill('SIGINT');
    expect(await once(following, 'exit')).toEqual([1, null]);
  } finally {
    run.kill();
    await ended;
  }
});
