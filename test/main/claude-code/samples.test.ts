import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { get, put, taskOf } from '../store/support';
import { makeRepo } from '../../support/repo';
import { chatLine, makeSample, NEW, OLD, snapshot, words } from './support';

const names = (members) => members.map(({ name }) => name);

describe.each([OLD, NEW])('Claude Code $version', (sample) => {
  const { team } = sample;
  const [a, b, c] = sample.ids;

  test('its team is shown whole, and looking changes nothing', async () => {
    const { call, claude } = makeSample(sample);
    const before = snapshot(claude);
    expect((await call('teams.watch')).teams).toMatchObject([
      { id: `claude-code:${team}`, source: 'claude-code', state: 'ended' },
    ]);
    expect((await call('team.watch')).tasks).toMatchObject([
      { id: a, status: 'completed', owner: 'researcher', blocks: [b, c] },
      { id: b, status: 'in_progress', blockedBy: [a] },
      { id: c, status: 'pending', blockedBy: [a, b] },
    ]);
    const view = await call('team.show');
    expect([names(view.members), names(view.formerMembers)]).toEqual([
      ['team-lead', 'researcher', 'builder'],
      ['planner'],
    ]);
    for (const { usage } of [...view.members, ...view.formerMembers]) {
      expect(usage.input).toBeGreaterThan(0);
    }
    expect(
      view.requests.map(({ type, sender, target, status }) => [type, sender, target, status]),
    ).toEqual([
      ['plan_approval', 'planner', 'team-lead', 'approved'],
      ['shutdown', 'team-lead', 'builder', 'rejected'],
      ['shutdown', 'team-lead', 'planner', 'approved'],
    ]);
    expect(await call('request.list', { all: true })).toEqual(view.requests);
    const { mail } = await call('activity.read');
    expect(mail.filter(({ text }) => text.includes('円'))).toMatchObject([
      { from: 'researcher', to: 'builder' },
    ]);
    expect(snapshot(claude)).toEqual(before);
  });

  test('each member has its own log, in pages', async () => {
    const { call } = makeSample(sample);
    const log = (member, more) => call('log.read', { member, ...more });
    const [planner, builder, researcher] = [
      await log('planner'),
      await log('builder'),
      await log('researcher'),
    ];
    expect(words(planner).slice(0, 2)).toEqual([
      'You plan the tests for the cart.',
      'I will write the plan.',
    ]);
    expect(words(builder).at(-1)).toBe('I will keep working.');
    expect(words(researcher)).toContain('My task is finished.');
    expect(words(researcher)).not.toContain('I will keep working.');
    expect(builder.entries).toContainEqual(
      expect.objectContaining({ type: 'shutdown_request', from: 'team-lead' }),
    );

    const paged = [];
    for (let before; before !== null;) {
      const page = await log('builder', { before, limit: 3 });
      paged.unshift(...page.entries);
      before = page.before;
    }
    expect(paged).toEqual(builder.entries);
  });

  test('a line is heard once it is whole', async () => {
    const { call, heard, leadFile } = makeSample(sample);
    const line = chatLine('assistant', 'Later.');
    appendFileSync(leadFile, `{"type":"from-the-future"}\nnot json\n${line.slice(0, 40)}`);
    expect(words(await call('log.watch', { member: 'team-lead' }))[0]).toBe(
      'Fix the cart total with a small team.',
    );
    appendFileSync(leadFile, line.slice(40));
    await expect.poll(() => heard('log').flatMap(words)).toEqual(['Later.']);
  });

  test('a teammate in a pane has its log and its permission request', async () => {
    const { call, configure, project, inboxFile, message } = makeSample(sample);
    const pane = { name: 'pane', cwd: '/home/dev/shop', backendType: 'tmux' };
    configure((config) => ({ ...config, members: [...config.members, pane] }));
    const said = (text, teamName) => chatLine('assistant', text, { teamName, agentName: 'pane' });
    put(join(project, 'one.jsonl'), `{"type":"file-history-snapshot"}\n${said('Mine.', team)}`);
    put(join(project, 'two.jsonl'), said('Not mine.', 'another-team'));
    put(inboxFile('team-lead'), [message('permission_request')]);

    expect(words(await call('log.read', { member: 'pane' }))).toEqual(['Mine.']);
    const [request] = await call('request.list');
    expect(request).toMatchObject({ type: 'permission', payload: { tool: 'Write' } });
    await expect(call('request.answer', { id: request.id, approve: true })).rejects.toThrow(
      'its own terminal',
    );
  });

  test('edits and mail keep its fields, and add none of Kumiki’s', async () => {
    const { call, taskFile, inboxFile, message } = makeSample(sample);
    const signed = { ...message('Please start'), lead_sig: 'abc' };
    put(inboxFile('builder'), [signed]);
    await call('message.send', { to: 'builder', text: 'Hello' });
    expect(get(inboxFile('builder'))).toEqual([
      signed,
      { from: 'user', text: 'Hello', timestamp: expect.any(String), read: false },
    ]);

    const [added] = (
      await call('task.edit', { edits: [{ op: 'create', subject: 'More', blockedBy: [b] }] })
    ).tasks;
    expect(added.id).toBe(sample === OLD ? '8' : '5');
    expect(get(taskFile(added.id))).toEqual(taskOf(added.id, { subject: 'More', blockedBy: [b] }));
    expect(get(taskFile(b))).toMatchObject({ blocks: [c, added.id], metadata: { area: 'cart' } });
    await call('task.edit', { edits: [{ op: 'delete', id: a }] });
    expect((await call('task.list')).map(({ id }) => id)).toEqual([b, c, added.id]);
    await expect(call('task.claim', { as: 'me' })).rejects.toMatchObject({ code: 'refused' });
  });

  test('a deleted team can be read until it is forgotten', async () => {
    const { call, open, claude } = makeSample(sample);
    await call('team.list');
    for (const folder of ['teams', 'tasks']) rmSync(join(claude, folder), { recursive: true });

    const later = open();
    expect((await later.call('task.list')).map(({ id }) => id)).toEqual([a, b, c]);
    expect(words(await later.call('log.read', { member: 'builder' }))).toContain(
      'I will keep working.',
    );
    await expect(later.call('message.send', { to: 'builder', text: 'Hi' })).rejects.toThrow(
      'nobody would read',
    );
    await later.call('team.forget');
    expect(await call('team.list')).toEqual([]);
  });

  test('a graph with a cycle is shown, and continues in Kumiki without it', async () => {
    const { call, root, taskFile } = makeSample(sample);
    put(taskFile(b), { ...get(taskFile(b)), blockedBy: [a, c] });
    expect((await call('task.list')).map(({ blocks }) => blocks)).toEqual([[b, c], [c], [b]]);

    const { warnings } = await call('team.continue', {
      name: 'next',
      repo: makeRepo(join(root, 'shop')).path,
    });
    expect(warnings).toEqual([expect.stringContaining(`${b} → ${c} → ${b}`)]);
    expect(await call('task.list', { team: 'next' })).toMatchObject([
      { subject: 'Round once, at the end', status: 'pending', owner: 'builder', blockedBy: [] },
      { subject: 'Test the totals', blockedBy: ['1'] },
    ]);
    const view = await call('team.show', { team: 'next' });
    expect([view.draft, names(view.members)]).toEqual([true, ['researcher', 'builder']]);
  });
});
