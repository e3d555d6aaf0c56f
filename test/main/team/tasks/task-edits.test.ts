import { expect, test } from 'vitest';
import { decodeImport } from '../../../../src/shared/transfer/decode';
import { makeApi } from '../../store/api';
import { makeTeam, put, taskOf } from '../../store/support';

const alice = { name: 'alice', agentId: 'alice@shop', joinedAt: 1, cwd: '/a' };

async function makeEditor(...stored) {
  const api = makeApi();
  const team = await makeTeam({ members: [alice] }, api.env.KUMIKI_HOME);
  for (const task of stored) put(team.taskFile(task.id), task);
  const graph = async () =>
    (await api.call('task.list')).map(({ id, subject, status, owner, blockedBy, blocks }) => {
      return { id, subject, status, owner, blocks, blockedBy: blockedBy.toSorted() };
    });
  return { ...api, ...team, graph, edit: (...edits) => api.call('task.edit', { edits }) };
}

const chain = () => [
  taskOf(1, { status: 'completed', owner: 'bob' }),
  taskOf(2, { blockedBy: ['1'] }),
  taskOf(3, { blockedBy: ['2'] }),
];

test.each([
  [
    'a creation',
    [
      { op: 'create', ref: 'n', subject: 'New' },
      { op: 'link', id: '3', after: 'n' },
    ],
  ],
  [
    'deletions',
    [
      { op: 'delete', id: '2' },
      { op: 'delete', id: '1' },
    ],
  ],
  [
    'a reversed edge',
    [
      { op: 'link', id: '2', after: '3' },
      { op: 'unlink', id: '3', after: '2' },
    ],
  ],
  ['an update', [{ op: 'update', id: '2', subject: 'Other', owner: 'ALICE' }]],
  ['a reopening', [{ op: 'update', id: '1', status: 'pending' }]],
])('%s can be undone and redone', async (_name, edits) => {
  const { edit, graph } = await makeEditor(...chain());
  const before = await graph();
  const { undo } = await edit(...edits);
  const after = await graph();
  expect(after).not.toEqual(before);
  const { undo: redo } = await edit(...undo);
  expect(await graph()).toEqual(before);
  await edit(...redo);
  expect(await graph()).toEqual(after);
});

test('a batch with one bad edit changes nothing', async () => {
  const { edit, graph, call } = await makeEditor(...chain());
  const before = await graph();
  const edits = [
    { op: 'create', subject: 'New' },
    { op: 'link', id: '1', after: '3' },
  ];
  await expect(edit(...edits)).rejects.toThrow('1 → 2 → 3 → 1');
  expect(await graph()).toEqual(before);
  expect((await call('activity.read')).events).toEqual([]);
});

test('a running task keeps running under new words, and another owner starts it again', async () => {
  const { edit, call } = await makeEditor(taskOf(1, { status: 'in_progress', owner: 'alice' }));
  expect((await edit({ op: 'update', id: '1', description: 'In cents.' })).tasks).toMatchObject([
    { status: 'in_progress', owner: 'alice', description: 'In cents.' },
  ]);
  const { tasks } = await edit({ op: 'update', id: '1', owner: 'bob' });
  expect(tasks).toMatchObject([{ status: 'pending', owner: 'bob' }]);
  expect((await call('activity.read')).events.map(({ text }) => text)).toEqual([
    'changed its description',
    'reassigned it to bob',
  ]);
});

test('a Markdown list becomes tasks, and an item waits for those nested in it', async () => {
  const { call } = await makeEditor();
  const lines = [
    '\uFEFF# Plan',
    '',
    '1. カート',
    '   Keep cents.',
    '   ```',
    '   - no task',
    '   ```',
    '\t* [x] Done',
    '\t* Parser',
    '',
    '---',
    '2) Docs',
  ];
  const { tasks, undo } = await call('task.import', { text: lines.join('\r\n') });
  expect(tasks).toMatchObject([
    { subject: 'カート', description: 'Keep cents.\n```\n- no task\n```', blockedBy: ['2'] },
    { subject: 'Parser', blocks: ['1'] },
    { subject: 'Docs', description: '' },
  ]);
  await call('task.edit', { edits: undo });
  expect(await call('task.list')).toEqual([]);
});

test.each([
  '```json\r\n[{"subject": "A cart"}]\r\n```\r\n',
  '```\n- A\u00A0cart\n```',
  '\u001B[32m- A cart\u001B[0m\0',
  '・A cart',
])('a list is read as it was typed, however it was copied (%#)', async (text) => {
  const { call } = await makeEditor();
  expect((await call('task.import', { text })).tasks).toMatchObject([{ subject: 'A cart' }]);
});

test('an export imports again, under new ids', async () => {
  const { call } = await makeEditor(...chain());
  const { tasks } = await call('task.import', {
    text: await call('task.export', { format: 'json' }),
  });
  expect(tasks.map(({ id, status, blockedBy }) => [id, status, blockedBy])).toEqual([
    ['4', 'pending', []],
    ['5', 'pending', ['4']],
    ['6', 'pending', ['5']],
  ]);
});

test.each([
  ['{"tasks": [', 'not valid JSON'],
  ['[{"id": 1, "subject": "A", "blockedBy": [2]}]', 'waits for 2'],
  ['[{"id": 1, "subject": "A", "blockedBy": [1]}]', 'cycle'],
  [
    JSON.stringify(
      ['ab', 'bc', 'cb'].map(([id, other]) => ({ id, subject: 'A', blockedBy: [other] })),
    ),
    'cycle: b → c → b',
  ],
  ['// Exported on Monday\n[{"subject": "A"}]', 'not valid JSON'],
  [`# Plan\n\n- [x] Done\n- [ ] ${'long'.repeat(30_000)}`, 'in line 4'],
  ['[{"subject": "A"}, {"title": "B"}]', 'item 2'],
  ['Just prose.', 'no task'],
  ['- a\n'.repeat(20_001), 'at most 20000'],
  [`- a${'\n'.repeat(300_000)}`, 'at most 300000 lines'],
])('a bad import is refused whole, with its cause (%#)', async (text, cause) => {
  const { call } = await makeEditor();
  await expect(call('task.import', { text })).rejects.toThrow(cause);
  expect(await call('task.list')).toEqual([]);
});

test('a file that is not UTF-8 is refused, not misread', () => {
  expect(() => decodeImport(Buffer.from('\uFEFF- Cart\n- 税', 'utf16le'))).toThrow('UTF-8');
  expect(decodeImport(Buffer.from('\uFEFF- 税'))).toBe('- 税');
});

test('a new task may wait for one that is made later in its batch, but not for none', async () => {
  const { edit } = await makeEditor();
  const cart = { op: 'create', subject: 'Cart', blockedBy: ['tax'] };
  await expect(edit(cart)).rejects.toThrow('There is no task tax');
  const { tasks } = await edit(cart, { op: 'create', ref: 'tax', subject: 'Tax' });
  expect(tasks).toMatchObject([{ blockedBy: ['2'] }, { blocks: ['1'] }]);
});

test.each([
  [{ edits: [{ op: 'create', subject: ' ' }] }, /^A task needs a subject\.$/],
  [{ team: '', edits: [] }, /^The team cannot be empty\.$/],
  [{ edits: [{ op: 'create', subject: 5 }] }, /^edits\.0\.subject: .*expected string/],
])('bad input is refused in words that name it (%#)', async (input, message) => {
  const { call } = await makeEditor();
  await expect(call('task.edit', input)).rejects.toThrow(message);
});

test('a subject cannot break out of its Mermaid label', async () => {
  const { call } = await makeEditor(
    taskOf(1, { subject: '"]\nclick t1 <b>%%' }),
    taskOf(2, { blockedBy: ['1'] }),
  );
  const lines = (await call('task.export', { format: 'mermaid' })).split('\n');
  expect(lines[1]).toBe('  t1["1 · #34;] click t1 #60;b#62;#37;#37;"]:::pending');
  expect(lines).toContain('  t1 --> t2');
});
