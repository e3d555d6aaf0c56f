import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { whyFailed } from '../../../src/main/client/hosts/causes';
import { connectToHost } from '../../../src/main/client/hosts/connection';
import { HostList } from '../../../src/main/client/hosts/list';
import { GREETING } from '../../../src/main/client/protocol';
import { HEARTBEAT_MS, Link } from '../../../src/main/lib/link';
import { isolatedEnv } from '../../support/env';
import { clientOf, watched } from '../../support/host';
import { scratch } from '../../support/scratch';

const via = (command) => watched(connectToHost({ name: 'box', via: command }, process.env));

/** A host that says what the test tells it to. */
async function pretending(answer = () => null, noise = '') {
  const host = {};
  const client = await clientOf((socket) => {
    socket.write(noise + GREETING);
    Object.assign(host, { socket, link: new Link(socket, socket) });
    host.link.answer('hello', z.unknown(), () => ({ instance: 'one' }));
    host.link.answer('call', z.unknown(), answer);
  });
  await client.is('online');
  return { ...client, host };
}

function fakeClock(...toFake) {
  vi.useFakeTimers({ toFake });
  onTestFinished(() => void vi.useRealTimers());
}

describe('the list of hosts', () => {
  it.each(['-oProxyCommand=x', 'a b', 'a;b', '$(x)', 'a\n', ''])(
    'refuses the name %j',
    async (name) => {
      const hosts = new HostList(isolatedEnv(scratch()));
      await expect(hosts.add({ name })).rejects.toMatchObject({ code: 'invalid' });
    },
  );

  it('keeps each of several that are added at once, and none twice', async () => {
    const hosts = new HostList(isolatedEnv(scratch()));
    await Promise.all([
      hosts.add({ name: 'me@box' }),
      hosts.add({ name: 'ci', via: 'docker exec -i ci' }),
    ]);
    await expect(hosts.add({ name: 'CI' })).rejects.toMatchObject({ code: 'taken' });
    await hosts.remove('me@box');
    expect(await hosts.read()).toEqual([{ name: 'ci', via: 'docker exec -i ci' }]);
    await expect(hosts.get('box')).rejects.toThrow('choose one of ci');
  });
});

describe('a host that cannot be used', () => {
  it.each([
    ['bash: line 1: kumiki: command not found', 127, 'missing'],
    ['zsh:1: command not found: kumiki', 127, 'missing'],
    ['exec: "kumiki": executable file not found in $PATH: unknown', 126, 'missing'],
    ["/usr/bin/env: 'node': No such file or directory", 127, 'missing'],
    ['Error from server (NotFound): pods "kumiki" not found', 1, 'unreachable'],
    ['sh: 1: docker: not found', 127, 'unreachable'],
    ["error: unknown option '--stdio'", 2, 'version'],
    ['ssh: connect to host box port 22: Connection refused', 255, 'unreachable'],
  ])('is told by %j', (errors, code, cause) => {
    expect(whyFailed({ name: 'box' }, { errors, code }).cause).toBe(cause);
  });

  it('has another version, and is sent nothing', async () => {
    const client = via(`printf '\\nkumiki-serve 9.9.9\\n'; cat #`);
    await expect(client.call('team.list', {})).rejects.toThrow(/has Kumiki 9\.9\.9.*there\.$/);
    expect(client.connection.state).toMatchObject({ cause: 'version', retrying: false });
  });

  it('has a shell that asks and waits', async () => {
    fakeClock('setTimeout', 'clearTimeout');
    const client = via('read answer #');
    vi.advanceTimersByTime(30_000);
    expect((await client.is('offline')).message).toContain('gave no answer');
    const asking = whyFailed({ name: 'box' }, { errors: '', code: null }, 'Update now? [Y/n]');
    expect(asking).toMatchObject({ cause: 'shell', retrying: false });
  });

  it('falls silent', async () => {
    fakeClock('setInterval', 'clearInterval');
    const { host, is } = await pretending();
    host.socket.pause();
    vi.advanceTimersByTime(4 * HEARTBEAT_MS);
    expect(await is('offline')).toMatchObject({
      cause: 'lost',
      retrying: true,
      message: expect.stringContaining('silent'),
    });
  });
});

describe('what a host sends', () => {
  it('is passed over before its greeting, with a warning', async () => {
    const { connection } = await pretending(undefined, 'Grüße!\u001B[2J\nno newline');
    expect(connection.state.warning).toContain('prints "Grüße! [2J no newline"');
  });

  it('counts only if the contract has it', async () => {
    const { call, heard, host, connection, is } = await pretending(() => [{ id: 5 }]);
    await expect(call('team.list', {})).rejects.toThrow('box gave a wrong answer to team.list');
    await expect(host.link.request('desktop.openFolder', { path: '/' })).rejects.toThrow(
      'Unhandled',
    );

    host.link.emit({ event: { type: 'action', id: 'team.delete' } });
    host.link.emit({ event: { type: 'teams', teams: [], editor: 'evil' } });
    await expect.poll(() => heard('teams')).toEqual([{ type: 'teams', teams: [] }]);
    expect(heard('action')).toEqual([]);
    expect(connection.state.warning).toContain('cannot read');

    host.socket.write('Content-Length: 3\r\n\r\n{{{');
    expect(await is('offline')).toMatchObject({ cause: 'protocol', retrying: false });
  });
});

it("keeps this machine's keys from the command that reaches a host", async () => {
  const client = via('echo "key=$ANTHROPIC_API_KEY." >&2; false');
  expect(process.env.ANTHROPIC_API_KEY).toBeDefined();
  expect((await client.is('offline')).message).toContain('said "key=."');
});
