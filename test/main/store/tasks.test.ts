import { mkdirSync, readFileSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { get, makeTeam, put, taskOf } from './support';

const after = (id) => (task) => ({ ...task, blockedBy: [...task.blockedBy, id] });

describe.each([false, true])('watched: %s', (watched) => {
  async function makeTasks(...stored) {
    const team = await makeTeam();
    for (const task of stored) put(team.taskFile(task.id), task);
    if (watched) onTestFinished(await team.tasks.watch(() => {}));
    return team;
  }

  test('both ends of an edge are stored, and go with a deleted task', async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(1));
    await tasks.create({ subject: 'Two', blockedBy: ['1'] });
    await tasks.create({ subject: 'Three', blockedBy: ['2'] });
    expect(get(taskFile(2))).toMatchObject({ blockedBy: ['1'], blocks: ['3'] });
    await tasks.delete('2');
    expect([get(taskFile(1)).blocks, get(taskFile(3)).blockedBy]).toEqual([[], []]);
  });

  test('a new cycle is refused and named, also one through a task that does not exist yet', async () => {
    const { tasks } = await makeTasks(taskOf(3), taskOf(5, { blockedBy: ['3', '6'] }));
    await expect(tasks.update('3', after('5'))).rejects.toThrow('3 → 5 → 3');
    await expect(tasks.update('3', after('3'))).rejects.toThrow('3 → 3');
    await expect(tasks.update('3', after('9'))).rejects.toThrow('no task 9');
    await expect(tasks.create({ subject: 'Six', blockedBy: ['5'] })).rejects.toThrow('6 → 5 → 6');
  });

  test('an id is not reused, even if its file was removed by hand', async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(7));
    await tasks.delete('7');
    rmSync(taskFile((await tasks.create({ subject: 'Eight' })).id));
    expect((await tasks.create({ subject: 'Nine' })).id).toBe('9');
  });

  test('a claim takes the lowest ready task that is unowned or its own', async () => {
    const { tasks } = await makeTasks(
      taskOf(1, { owner: 'bob' }),
      taskOf(2, { blockedBy: ['404'] }),
      taskOf(3, { metadata: { kumiki: { held: true } } }),
      taskOf(9, { blockedBy: ['500'], owner: 'alice' }),
      taskOf(10),
      taskOf(300),
      taskOf(500, { status: 'completed' }),
    );
    const claim = async () => (await tasks.claim('alice'))?.id;
    expect([await claim(), await claim(), await claim(), await claim()]).toEqual([
      '9',
      '10',
      '300',
      undefined,
    ]);
  });

  test('a claim finds a late task however its status is spelled, and past a broken link', async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(100, { status: 'completed' }));
    put(taskFile(200), JSON.stringify(taskOf(200)).replace('pending', 'p\\u0065nding'));
    await expect.poll(async () => (await tasks.claim('alice'))?.id).toBe('200');
    symlinkSync(taskFile(404), taskFile(160));
    put(taskFile(100), taskOf(100));
    await expect.poll(async () => (await tasks.claim('alice'))?.id).toBe('100');
  });

  test('a damaged file is named and left alone, and the rest works', async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(1));
    put(taskFile(2), '{"id": "2", "subj');
    expect((await tasks.list()).map(({ id }) => id)).toEqual(['1']);
    await expect(tasks.update('2', (task) => task)).rejects.toThrow(taskFile(2));
    await expect(tasks.delete('2')).rejects.toMatchObject({ code: 'damaged' });
    expect((await tasks.create({ subject: 'Three' })).id).toBe('3');
    expect(tasks.damaged.map(({ path }) => path)).toEqual([taskFile(2)]);
    expect(readFileSync(taskFile(2), 'utf8')).toBe('{"id": "2", "subj');
  });

  test("a script's tasks work, keep their unknown fields, and get their mirror", async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(1, { blocks: ['77'] }));
    const fields = '"owner": null, "blockedBy": [1], "team": "red", "metadata": {"a": 1}';
    put(taskFile(2), `\uFEFF{"id": 2,\r\n"subject": "二", "status": "pending", ${fields}}\r\n`);
    await tasks.update('2', (task) => ({ ...task, subject: 'Two' }));
    await tasks.list();
    expect(get(taskFile(2))).toEqual(
      taskOf(2, { subject: 'Two', blockedBy: ['1'], team: 'red', metadata: { a: 1 } }),
    );
    expect(get(taskFile(1)).blocks).toEqual(['2']);
  });

  test("an update waits for an outside writer's lock, and keeps what it wrote", async () => {
    const { tasks, taskFile } = await makeTasks(taskOf(1));
    mkdirSync(`${taskFile(1)}.lock`);
    let planned = false;
    const update = tasks.update('1', (task) => ((planned = true), { ...task, owner: 'alice' }));
    await expect.poll(() => planned).toBe(true);
    put(taskFile(1), taskOf(1, { subject: 'Theirs' }));
    rmdirSync(`${taskFile(1)}.lock`);
    expect(await update).toMatchObject({ subject: 'Theirs', owner: 'alice' });
  });
});

test('a watch hears own writes at once, and the last of many quick ones from outside', async () => {
  const { tasks, taskFile } = await makeTeam();
  const heard = [];
  onTestFinished(
    await tasks.watch(({ changed, removed }) => heard.push([changed.length, removed.length])),
  );
  await tasks.create({ subject: 'Mine' });
  expect(heard).toEqual([[1, 0]]);

  for (let round = 0; round < 20; round++) {
    put(taskFile(1), taskOf(1, { subject: `Round ${round}` }));
    await expect.poll(() => tasks.current.get('1').subject, { interval: 1 }).toBe(`Round ${round}`);
  }
  put(taskFile(1), '');
  await expect.poll(() => tasks.damaged).toHaveLength(1);
  expect(tasks.current.has('1')).toBe(true);

  rmSync(tasks.dir, { recursive: true });
  await expect.poll(() => heard.at(-1)).toEqual([0, 1]);
  put(taskFile(4), taskOf(4));
  await expect.poll(() => tasks.current.has('4')).toBe(true);
});

test('text past the limits is refused', async () => {
  const { tasks } = await makeTeam();
  await expect(tasks.create({ subject: 'x'.repeat(501) })).rejects.toThrow('at most 500');
  await tasks.create({ subject: 'Fine' });
  const longer = (task) => ({ ...task, description: 'x'.repeat(100_001) });
  await expect(tasks.update('1', longer)).rejects.toThrow('at most 100000');
});

test('a task file that is nested too deep is named, and the other tasks still list', async () => {
  const { tasks, taskFile } = await makeTeam();
  const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
  const file = (id, depth) =>
    `{"id":"${id}","subject":"A","status":"pending","metadata":${nested(depth)}}`;
  put(taskFile(1), file(1, 100_000));
  put(taskFile(2), file(2, 499));
  expect(await tasks.update('2', (task) => ({ ...task, subject: 'B' }))).toHaveProperty(
    'subject',
    'B',
  );
  expect((await tasks.list()).map(({ id }) => id)).toEqual(['2']);
  expect(tasks.damaged).toEqual([
    { path: taskFile(1), problem: 'it is nested more than 500 levels deep' },
  ]);
});
