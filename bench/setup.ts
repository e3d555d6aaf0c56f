// Six teammates and the check, each with the result of a real `npm ci`, beside one bare install.
import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { isolatedEnv } from '../test/support/env';
import { bash, call, cast, complete, createTask, meeting, on, spawn } from '../test/support/model';
import { startScriptedServer, story, write } from '../test/support/model';
import { makeRepo } from '../test/support/repo';
import { benchFolder, CLI, median, timed } from './support/measure';
import { names, report } from './team/rig';

const PACKAGES = Number(process.env.BENCH_PACKAGES ?? 400);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const SETUP = 'npm ci --no-audit --no-fund';

/** Kumiki's own packages, in the order of their names, less those that build or download. */
async function packOwnPackages() {
  const packed = new Map();
  for (const name of readdirSync('node_modules')) {
    const file = join('node_modules', name, 'package.json');
    if (packed.size === PACKAGES || !existsSync(file)) continue;
    const { version, scripts = {} } = JSON.parse(readFileSync(file, 'utf8'));
    if (scripts.preinstall || scripts.install || scripts.postinstall) continue;
    const args = ['-czf', '-', '-C', 'node_modules', '--exclude', `${name}/node_modules`, name];
    const { stdout } = await execa('tar', args, { encoding: 'buffer' });
    packed.set(name, { version, tarball: stdout });
  }
  return packed;
}

const packed = await packOwnPackages();
const registry = createServer(({ url }, response) =>
  response.end(packed.get(url.slice(1, -'.tgz'.length))?.tarball),
);
await once(registry.listen(0, '127.0.0.1'), 'listening');
const { port } = registry.address();

const manifest = { name: 'shop', dependencies: {} };
const packages = { '': manifest };
for (const [name, { version, tarball }] of packed) {
  manifest.dependencies[name] = version;
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const resolved = `http://127.0.0.1:${port}/${name}.tgz`;
  packages[`node_modules/${name}`] = { version, resolved, integrity };
}
const last = `node_modules/${[...packed.keys()].at(-1)}/package.json`;
const files = {
  '.gitignore': 'node_modules\n',
  '.kumiki.json': JSON.stringify({
    setup: SETUP,
    check: `test -f ${last}`,
    sandbox: { ports: [port] },
  }),
  'package.json': JSON.stringify(manifest),
  'package-lock.json': JSON.stringify({ name: 'shop', lockfileVersion: 3, packages }),
};

/** Each starts with an empty cache. */
async function inNewHome(baseUrl, measure) {
  const root = benchFolder();
  const env = isolatedEnv(root, baseUrl);
  const { path: cwd } = makeRepo(join(root, 'repo'), files, env);
  try {
    return await measure(execa({ cwd, env, extendEnv: false, stdin: 'ignore' }));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** From the start of `kumiki run` to its end. Each teammate runs a command, and one task lands. */
async function team() {
  const together = meeting(6);
  const work = [bash(`test -f ${last}`), together(write('done.txt', 'done')), complete()];
  const [first, ...others] = names(6);
  const plan = [...names(6).map((name) => spawn(name)), createTask('One', { owner: first })];
  const ask = (to) => call('SendMessage', { to, message: 'Look for your packages.' });
  const server = await startScriptedServer({
    script: cast({
      'team-lead': story(on('prompt', [...plan, ...others.map(ask)], 'Started.')),
      '*': story(on('task_assignment', ...work), on('Look for', work[0], together('Found.'))),
    }),
  });
  const flags = ['--team', 'bench', '--trust', '--teammates', '6', '--budget', 'none'];
  const ms = await inNewHome(server.url, (run) =>
    timed(() => run('node', [CLI, 'run', 'Go', ...flags])),
  );
  await server.close();
  const failed = server.requests.flatMap(({ results }) => results).find(({ isError }) => isError);
  if (failed) throw new Error(failed.text);
  return ms;
}

const [bare, whole] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  bare.push(await inNewHome(undefined, (run) => timed(() => run('sh', ['-c', SETUP]))));
  whole.push(await team());
}
registry.close();
const seconds = (values) => `${(median(values) / 1000).toFixed(1)} s`;
report(
  `Six teammates and the check ready, with ${packed.size} packages`,
  `${seconds(whole)}, ${(median(whole) / median(bare)).toFixed(2)} times one install`,
  'at most 2.5 times',
  seconds(bare),
);
