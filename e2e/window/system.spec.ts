import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { hold } from '../../test/support/model';
import { expect, test } from '../support/test';

/** Starts the app as an icon would, for a user whose profile sets `variables`. */
async function launchFromIcon(desktop, variables) {
  const shell = join(desktop.root, 'shell');
  writeFileSync(shell, `#!/bin/sh\n${variables} exec /bin/sh -c "$2"\n`, { mode: 0o755 });
  Object.assign(desktop.env, { TERM: undefined, SHELL: shell });
  await desktop.launch();
}

/** Puts TLS, with a certificate that nobody has signed, in front of a server. */
async function behindTls({ root }, target) {
  const [key, cert] = [join(root, 'key.pem'), join(root, 'cert.pem')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
    const inner = connect(Number(new URL(target.url).port), '127.0.0.1');
    for (const end of [socket, inner]) end.on('error', () => undefined).unref();
    socket.pipe(inner).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { cert, url: `https://127.0.0.1:${server.address().port}` };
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
