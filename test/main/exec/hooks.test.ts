import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { askModel } from '../../../src/main/engines/builtin/hook-model';
import { runHooks } from '../../../src/main/exec/hooks/run';
import { clientOf } from '../../support/agent';
import { call, hold, steps, write } from '../../support/model';
import { serve } from '../../support/serve';
import { makeTools } from '../../support/tools';

const command = (text, more = {}) => ({ type: 'command', command: text, ...more });

async function hooked(hooks, script = 'Never asked.', files = {}) {
  const made = await makeTools({
    files: { ...files, '.claude/settings.json': { hooks: { TaskCompleted: [{ hooks }] } } },
  });
  const server = await serve(script);
  const run = (more = {}) =>
    runHooks({
      event: 'TaskCompleted',
      hooks: made.options.project.hooks,
      input: { task_id: '1', task_subject: "Bob's $(cart)" },
      runner: made.runner,
      askModel: (hook, input, limits) =>
        askModel(hook, input, {
          ...limits,
          readingTools: made.readingTools,
          model: clientOf(server),
          modelId: 'claude-opus-5-6',
          ...more,
        }),
      signal: new AbortController().signal,
      ...more,
    });
  return { ...made, server, run };
}

describe('a command hook', () => {
  it('gets the event on stdin, and blocks with exit code 2 and its stderr', async () => {
    const { run } = await hooked([command('echo only a log'), command('cat >&2; exit 2')]);
    const { blocked, errors } = await run();
    expect(JSON.parse(blocked)).toEqual({
      hook_event_name: 'TaskCompleted',
      task_id: '1',
      task_subject: "Bob's $(cart)",
    });
    expect(errors).toEqual([]);
    expect(await run({ event: 'TeammateIdle' })).toEqual({ errors: [] });
  });

  it('blocks with JSON in which the fields that do not apply are null', async () => {
    const json = '{"continue":null,"stopReason":null,"decision":"block","reason":"No tests."}';
    const { run } = await hooked([command(`echo '${json}'`)]);
    expect(await run()).toEqual({ blocked: 'No tests.', errors: [] });
  });

  it('does not block with another code or a time-out, but is reported', async () => {
    const { run } = await hooked([
      command('echo broken >&2; exit 1'),
      command('sleep 600', { timeout: 0.1 }),
    ]);
    expect(await run()).toEqual({
      errors: [
        expect.stringContaining('exit code 1. broken'),
        expect.stringContaining('timed out'),
      ],
    });
  });

  it('stops the teammate with JSON, but only on exit code 0', async () => {
    const stopping = (reason) => `echo '{"continue": false, "stopReason": "${reason}"}'`;
    const { run } = await hooked([
      command(stopping('Enough.')),
      command(`${stopping('No.')}; exit 2`),
    ]);
    expect(await run()).toEqual({
      stop: 'Enough.',
      blocked: expect.stringContaining('gave no reason'),
      errors: [],
    });
  });

  it('runs in the worktree, from a script that the teammate cannot edit', async () => {
    const hooks = [command('sh "$CLAUDE_PROJECT_DIR/gate.sh"')];
    const { run, worktree } = await hooked(hooks, 'Never asked.', { 'gate.sh': 'pwd >&2; exit 2' });
    worktree.write({ 'gate.sh': 'exit 0', '.claude/settings.json': '{}' });
    expect((await run()).blocked).toBe(worktree.path);
  });

  it('is ended by an abort', async () => {
    const { run, worktree } = await hooked([command('touch started; sleep 600')]);
    const stop = new AbortController();
    const outcome = run({ signal: stop.signal });
    await expect.poll(() => existsSync(join(worktree.path, 'started'))).toBe(true);
    stop.abort(new Error('quit'));
    await expect(outcome).rejects.toThrow('quit');
  });
});

describe('a hook that asks the model', () => {
  const prompt = { type: 'prompt', prompt: 'Is $ARGUMENTS tested?', model: 'sonnet' };

  it('passes or gives a reason, in one call', async () => {
    const replies = [
      '{"ok": true}',
      'No.\n```json\n{"ok": false, "reason": "Test {it}."}\n```',
      'Hm.',
    ];
    const { run, server } = await hooked([prompt], () => replies.shift());
    expect(await run()).toEqual({ errors: [] });
    expect(await run()).toEqual({ blocked: 'Test {it}.', errors: [] });
    expect(await run()).toEqual({ errors: [expect.stringContaining('not a verdict: Hm.')] });
    expect(server.requests).toHaveLength(3);
    const [{ body }] = server.requests;
    expect([body.model, body.tools]).toEqual(['claude-sonnet-5-6', []]);
    expect(JSON.stringify(body.messages)).toMatch(/Is \{.*Bob's \$\(cart\).*\} tested\?/);
  });

  it('times out without blocking', async () => {
    const held = hold();
    const { run } = await hooked([{ ...prompt, timeout: 0.1 }], held.before('{"ok": false}'));
    expect(await run()).toEqual({ errors: [expect.stringContaining('timed out after 0.1 s')] });
    held.release();
  });

  it('does not time out while the API makes it wait', async () => {
    const script = '{"ok": false, "reason": "Test it."}';
    const { run } = await hooked([{ ...prompt, timeout: 1 }]);
    const server = await serve(script, { retryAfter: 1.1 });
    server.failNext('rate_limit');
    expect(await run({ model: clientOf(server) })).toEqual({ blocked: 'Test it.', errors: [] });
  });

  it('as an agent, leaves a folder’s instructions for the teammate to find', async () => {
    const file = { file_path: 'api/a.js' };
    const { run, use } = await hooked(
      [{ type: 'agent', prompt: 'Is all done?' }],
      steps(call('read', file), '{"ok": true}'),
      { 'api/CLAUDE.md': 'Use tabs.', 'api/a.js': 'a' },
    );
    expect(await run()).toEqual({ errors: [] });
    expect(JSON.stringify(await use('read', file))).toContain('Use tabs.');
  });

  it('as an agent, reads the worktree and changes nothing', async () => {
    const script = steps(
      [call('read', { file_path: 'todo' }), write('todo', ''), call('read', { file_path: '.env' })],
      ({ results }) => {
        const reason = results.map(({ text, isError }) => (isError ? 'refused' : text)).join(', ');
        return JSON.stringify({ ok: false, reason });
      },
    );
    const { run } = await hooked([{ type: 'agent', prompt: 'Is all done?' }], script, {
      todo: 'tests',
      '.env': 'made-up',
      '.kumiki.json': { permissions: { deny: ['Read(.env)'] } },
    });
    expect(await run()).toEqual({ blocked: '1\ttests, refused, refused', errors: [] });
  });
});
