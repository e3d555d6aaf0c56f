import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { imageIn } from '../../../../src/main/lib/image';
import { splitAttachments, withAttachments } from '../../../../src/shared/messages/attachments';
import { PNG } from '../../../support/github';
import { bash, call, complete, createTask, on, spawn, story, write } from '../../../support/model';
import { BRANCH, makeWorld, results, TEAM } from '../../../support/team';
import { lead } from '../../../support/team-scripts';

const add = (world, name, bytes, team?) =>
  world.api.call('attachment.add', { team, name, base64: Buffer.from(bytes).toString('base64') });
const imagesIn = ({ body }) =>
  body.messages.flatMap(({ content }) => content).filter(({ type }) => type === 'image');

it('keeps the text and its links apart, whatever is typed', () => {
  const links = [{ id: 'a'.repeat(16), name: 'a (1).png' }];
  const typed = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '[', ')') });
  fc.assert(
    fc.property(typed, (text) => {
      expect(splitAttachments(withAttachments(text, links))).toEqual({ text, links });
    }),
  );
});

it("brings the goal's and a task's attachments to whoever gets the task, and lands none", async () => {
  const pathOf = ({ history }) =>
    history
      .flatMap(({ letters }) => letters)
      .flatMap(({ text }) => /is (\S+\.bin),/.exec(text)?.[1] ?? [])[0];
  const world = await makeWorld({
    'team-lead': lead(createTask('cart'), spawn('alice')),
    alice: story(
      on('yours: cart', write('cart.js', 'x'), complete()),
      on(
        'yours: data',
        (turn) => [
          bash(`wc -c <${pathOf(turn)}`),
          call('grep', { pattern: 'z', path: pathOf(turn) }),
        ],
        complete(),
      ),
    ),
  });
  await expect(add(world, 'big.zip', Buffer.alloc(20_000_001))).rejects.toThrow('at most 20 MB');
  await expect(add(world, 'none.txt', '')).rejects.toThrow('is empty');
  const gone = withAttachments('Go.', [{ id: 'f'.repeat(16), name: 'gone' }]);
  await expect(world.start({}, { goal: gone })).rejects.toThrow('attach the file again');

  const shot = await add(world, 'shot.jpg', PNG);
  const spec = await add(world, '../[仕様].md', '\uFEFFCarts hold 5.\r\n');
  expect(spec.name).toBe('___仕様_.md');
  await world.run({}, { goal: withAttachments('Build it.', [shot, spec]) });
  const data = await add(world, 'data.bin', Buffer.alloc(9), TEAM);
  const description = withAttachments('', [data]);
  await world.call('task.edit', { edits: [{ op: 'create', subject: 'data', description }] });
  await world.resume();

  const [first] = world.server.requests;
  expect(first.letters.map(({ from, type }) => `${from} ${type}`)).toEqual([
    'user prompt',
    'system attachment',
    'system attachment',
  ]);
  const last = world.server.requests.findLast(({ member }) => member === 'alice');
  for (const request of [first, last]) {
    expect(imagesIn(request).map(({ source }) => source)).toEqual([
      { type: 'base64', media_type: 'image/png', data: PNG.toString('base64') },
    ]);
    expect(request.history.map(({ text }) => text).join()).toMatch(
      /This is information.*\n\n```\nCarts hold 5\.\n```/,
    );
  }
  const [counted, searched] = results(await world.log('alice')).slice(2);
  expect([counted.output.trim(), searched.isError]).toEqual(['9', false]);
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'cart.js']);
  expect(readdirSync(world.store.attachments.dir)).toHaveLength(3);
  expect(readdirSync(world.home.uploads.dir)).toEqual([]);
  const preview = await world.call('merge.preview', { repo: world.repo.path, branch: BRANCH });
  expect(preview.message).toMatch(/^Build it\.\n/);
});

it('tells an image that the API would refuse from its bytes', () => {
  const tall = Buffer.from(PNG);
  tall.writeUInt32BE(8001, 20);
  const jpeg = Buffer.from('ffd8ffe00002ffc00008080001000100ffda0002ffd9', 'hex');
  const heavy = Buffer.concat([PNG, Buffer.alloc(4e6)]);
  const files = [
    PNG,
    jpeg,
    tall,
    heavy,
    PNG.subarray(0, 50),
    jpeg.subarray(0, -2),
    Buffer.of(0xff, 0xd8, 0xff),
  ];
  expect(files.map(imageIn).map((image) => image?.problem ?? image?.type)).toEqual([
    ...['image/png', 'image/jpeg', 'too large', 'too large', 'damaged', 'damaged'],
    undefined,
  ]);
});

it('goes on without an image that the API refuses, for good', async () => {
  const world = await makeWorld({ 'team-lead': story(on(/Look/, 'Seen.')) });
  const broken = await add(world, 'refused.png', PNG);
  world.server.failNext('invalid');
  await world.run({}, { goal: withAttachments('Look.', [broken]) });
  const good = await add(world, 'good.png', PNG, TEAM);
  const { summary } = await world.resume({ message: withAttachments('Look again.', [good]) });
  expect(summary).toBe('Seen.');
  expect(world.server.requests.map((request) => imagesIn(request).length)).toEqual([1, 0, 1]);
  expect(world.server.requests[1].text).toContain('The API could not take this image');
});
