import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hold } from '../../test/support/model';
import { behindTls } from '../../test/support/tls';
import { expect, test } from '../support/test';

/** Starts the app as an icon would, for a user whose profile sets `variables`. */
async function launchFromIcon(desktop, variables) {
  const shell = join(desktop.root, 'shell');
  writeFileSync(shell, `#!/bin/sh\n${variables} exec /bin/sh -c "$2"\n`, { mode: 0o755 });
  Object.assign(desktop.env, { TERM: undefined, SHELL: shell });
  await desktop.launch();
}

test("started from an icon, it has the shell's environment and certificates", async ({
  desktop,
}) => {
  const { cert, url } = await behindTls(
    desktop,
    await desktop.serve('Hi.', { key: 'from-profile' }),
  );
  await launchFromIcon(
    desktop,
    `PATH="/from/the/profile:$PATH" JAVA_HOME=/jdk ELECTRON_RUN_AS_NODE=1 NODE_EXTRA_CA_CERTS='${cert}' ANTHROPIC_BASE_URL=${url} ANTHROPIC_API_KEY=from-profile`,
  );
  const env = await desktop.app.evaluate(() => ({ ...process.env }));
  expect(env).toMatchObject({
    PATH: expect.stringMatching(/^\/from\/the\/profile:/),
    JAVA_HOME: '/jdk',
  });
  expect(env.ELECTRON_RUN_AS_NODE).toBeUndefined();
  expect(await desktop.call('models.list')).toHaveLength(2);
});

test("it trusts the system's certificates, and keeps the machine awake for a team", async ({
  desktop,
}) => {
  test.skip(process.platform !== 'linux', "Only on Linux is the system's store a file to name.");
  const held = hold();
  const { cert, url } = await behindTls(desktop, await desktop.serve(held.before('Over.')));
  Object.assign(desktop.env, { SSL_CERT_FILE: cert, ANTHROPIC_BASE_URL: url });
  await desktop.launch();
  const isAwake = () =>
    desktop.app.evaluate(({ powerSaveBlocker }) =>
      [0, 1].some((id) => powerSaveBlocker.isStarted(id)),
    );
  expect(await isAwake()).toBe(false);
  await desktop.call('team.run', { name: 'shop', repo: desktop.repo.path, goal: 'Go' });
  await expect.poll(isAwake).toBe(true);
  held.release();
  await expect.poll(isAwake).toBe(false);
});
