import { cast, complete, createTask, on, spawn, story } from '../../test/support/model';
import { expect, heardBy, resultOf } from '../cli/world';

export { expect, test } from '../cli/world';

/**
 * Takes a project from `kumiki run` to a merge, under default settings and in the sandbox. `files`
 * are committed first, with objects as JSON, and `work` is what alice does before she completes her
 * task. The user's one answer is `--trust`: any request fails the story.
 *
 * Resolves to the results of alice's calls.
 */
export async function goalToMerge(world, { files, work, env = {} }) {
  const asText = ([name, content]) => [
    name,
    typeof content === 'string' ? content : JSON.stringify(content, null, 2),
  ];
  world.repo.commit(Object.fromEntries(Object.entries(files).map(asText)));
  Object.assign(world.env, env);
  const server = await world.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('feature'), spawn('alice')], 'Started.')),
      alice: story(on('task_assignment', ...work, complete(), 'Landed.')),
    }),
  );

  const run = world.start(['run', 'Add the feature', '--team', 'shop', '--trust', '--json']);
  // Nobody answers, so a run that asks would wait for ever.
  run.child.stderr.on('data', () => {
    if (run.output.stderr.includes('kumiki request approve')) run.child.kill();
  });
  const ended = await run.ended;
  const { results } = heardBy(server, 'alice');
  const account = `${ended.stderr}\n${JSON.stringify(results, null, 2)}`;
  expect(await world.json('request', 'list', '--team', 'shop', '--all'), account).toEqual([]);
  expect(resultOf(ended).tasks, account).toMatchObject([{ status: 'completed' }]);
  expect(ended.stderr).not.toMatch(/unchecked|no sandbox|sandbox cannot start/i);

  await world.json('merge', 'kumiki/shop/main', '--check');
  expect(world.repo.git('diff', '--stat', 'main', 'kumiki/shop/main')).toBe('');
  expect(world.repo.git('status', '--porcelain')).toBe('');
  return results;
}
