import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { proposeCommands } from '../../../src/main/project/manifests/manifest';
import { Mask } from '../../../src/main/exec/environment/mask';
import { relocate } from '../../../src/main/exec/environment/relocate';
import { secretsIn, standInFor } from '../../../src/main/exec/environment/secret-variables';
import { git } from '../../../src/main/git/run';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const SECRET = 'made-up-secret-1111';
const sandboxed = { mode: 'acceptEdits', settings: { sandbox: true } };

describe('a secret', () => {
  it.each([
    ...['GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'AWS_ACCESS_KEY_ID', 'PGPASSWORD', 'MYSQL_PWD']
      .concat([
        'OPENAI_API_KEY',
        'SECRET_KEY_BASE',
        'DB_PASS',
        'npm_config__authToken',
        'SENTRY_DSN',
      ])
      .concat([
        'STRIPE_KEY_PROD',
        'SLACK_WEBHOOK_URL',
        'GH_TOKEN_WORK',
        'TF_TOKEN_app_terraform_io',
      ])
      .map((name) => [name, SECRET]),
    ['DATABASE_URL', 'postgres://shop:s3cret@db/shop'],
    ...[
      'SSHPASS',
      'DBPASS',
      'DB_PASSWORD_RO',
      'SECRET_KEY_PREVIOUS',
      'ORG_GRADLE_PROJECT_signingKey',
      'BUNDLE_GEMS__EXAMPLE__COM',
    ].map((name) => [name, 'me:short']),
    ['ALERTS', 'https://hooks.slack.com/services/T0/B0/made-up'],
    ['BLOBS', 'https://files.test/a?sv=1&sig=made-up'],
    ['CACHE', 'redis://:s3cret@db'],
    ['JDBC', 'jdbc:postgresql://db/shop?user=a&password=s3cret'],
    ['MINE', `ghp_${'A1'.repeat(18)}`],
    ['DEPLOY', '-----BEGIN OPENSSH PRIVATE KEY-----\nbWFkZSB1cA==\n-----END'],
    ['GIT_CONFIG_VALUE_0', 'Authorization: basic bWFkZTp1cA=='],
  ])('is found in %s', (name, value) => {
    expect(secretsIn({ [name]: value }).has(name)).toBe(true);
  });

  it('is not seen in ordinary variables', () => {
    const env = {
      SSH_AUTH_SOCK: '/run/agent.1234567890',
      DATABASE_URL: 'postgres://shop@localhost:5432/shop',
      TOKENIZERS_PARALLELISM: 'false',
      MAX_TOKENS: '4096',
      SKIP_AUTH: '1',
      PASSWORD_STORE_DIR: '/home/user1/passwords',
      GIT_AUTHOR_NAME: 'Someone',
      GIT_CONFIG_KEY_0: 'safe.directory',
      NEXT_PUBLIC_MAPS_KEY: 'for-everyone-1234',
      KEYBOARD: 'us',
      PROXY_BYPASS: 'localhost',
      DB_SECRET_NAME: 'shop',
      PATH: '/opt/sk-learn/bin:/usr/bin',
    };
    expect([...secretsIn(env).keys()]).toEqual([]);
  });

  it('leaves a package index its address', () => {
    expect(standInFor('PIP_INDEX_URL', 'https://me:s3cret@pypi.test/simple')).toBe(
      'https://pypi.test/simple',
    );
  });

  it('is masked wherever its output is split', () => {
    const mask = new Mask([
      ['A', 'abab-1234-ab'],
      ['B', 'abab-1234-ab-more'],
      ['STOCK', 'postgres'],
    ]);
    const piece = fc.constantFrom('abab-1234-ab', '-more', 'ab', 'postgres', '\n');
    fc.assert(
      fc.property(fc.array(piece), fc.integer({ min: 1, max: 20 }), (pieces, size) => {
        const text = pieces.join('');
        const stream = mask.stream();
        const chunks = text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
        expect(chunks.map(stream.add).join('') + stream.end()).toBe(mask.text(text));
      }),
    );
    expect(mask.text('postgres abab-1234-ab-more')).toBe('postgres [masked: B]');
  });

  it('is withheld until it is granted, and is masked from then on', async () => {
    const env = { GITHUB_TOKEN: SECRET, PLAIN: 'plain' };
    const { bash, run, toolset, grants, judge } = await makeTools({ ...sandboxed, env });
    const show = 'echo "$PLAIN [$GITHUB_TOKEN]"';
    expect(await bash(show)).toBe('plain []');
    expect((await run(show, { kind: 'setup' })).output).toBe('plain []\n');
    expect(await bash('cat /proc/*/environ 2>/dev/null | grep -ac GITHUB_TOKE[N]; true')).toBe('0');
    expect(toolset.context).toContain('the check: GITHUB_TOKEN.');
    const hook = await run('echo ${#GITHUB_TOKEN} $GITHUB_TOKEN', { kind: 'hook' });
    expect(hook.output).toBe(`${SECRET.length} [masked: GITHUB_TOKEN]\n`);

    grants.env = ['GITHUB_TOKEN'];
    let live = '';
    const onOutput = (text) => (live += text);
    const split = 'printf %s "${GITHUB_TOKEN:0:9}"; sleep 0.1; echo "${GITHUB_TOKEN:9}"';
    const text = await bash(`${split}; seq 20000`, { onOutput });
    const saved = readFileSync(/output is in (.+\.txt):/.exec(text)[1], 'utf8');
    const { output } = await run(split);
    for (const shown of [live, text, saved, output]) {
      expect(shown).toMatch(/^\[masked: GITHUB_TOKEN\]\n/);
    }
    const content = 'token: [masked: GITHUB_TOKEN]';
    expect((await judge('write', { file_path: 'a', content })).verdict).toBe('deny');
    expect((await judge('bash', { command: `echo '${content}' >a` })).verdict).toBe('deny');
  });

  it('that is a name in the project is withheld, but not masked', async () => {
    const project = makeProject({ 'shopfront/app.py': 'customer_id' });
    const env = {
      DATABASE_URL: 'postgres://me:shopfront@localhost/shop',
      PARTITION_KEY: 'customer_id',
      DB_PASSWORD: 'open-sesame',
    };
    const { bash } = await makeTools({ project, env });
    expect(await bash('ls -d */; cat */app.py; echo " open-""sesame [$DATABASE_URL]"')).toBe(
      'shopfront/\ncustomer_id [masked: DB_PASSWORD] []',
    );
  });

  it('of a trusted repository’s settings is passed, and one of the user’s is not', async () => {
    const project = makeProject({ '.claude/settings.json': { env: { JWT_SECRET: 'test' } } });
    writeFiles(project.where.claudeHome, {
      'settings.json': { env: { GH_TOKEN: SECRET, A: 'a' } },
    });
    const { bash } = await makeTools({ project });
    expect(await bash('echo "$JWT_SECRET $A [$GH_TOKEN]"')).toBe('test a []');
  });
});

describe('a path into the checkout', () => {
  it('turns to the same place in the worktree, in any spelling', async () => {
    const root = scratch();
    const [repo, worktree, link] = ['my shop', 'work tree', 'link'].map((name) => join(root, name));
    for (const folder of [repo, worktree, join(root, 'venvs')]) mkdirSync(folder);
    symlinkSync(repo, link);
    symlinkSync(join(root, 'venvs'), join(repo, '.venv'));
    const spelt = (a, b) => ({
      VIRTUAL_ENV: `${a}/.venv`,
      PATH: `${b}/.venv/bin:/usr/bin:${a}:${repo}-2/bin:${repo} 2/bin`,
      NODE_OPTIONS: `--require=${b}/hook.js --require "${a}/b.js"`,
      CFLAGS: `-I${b}/include -I${a}/include`,
      DATABASE_URL: `sqlite:///${a}/dev.db`,
      HOME: root,
    });
    const roots = { repo, worktree, userHome: root };
    expect(await relocate(spelt(repo, link), roots)).toEqual(spelt(worktree, worktree));
  });

  it('is in no variable of a command, but for a hook’s project', async () => {
    const project = makeProject();
    const { path } = project.repo;
    const env = {
      PATH: `${path}/node_modules/.bin:${project.env.PATH}`,
      NODE_PATH: `${path}/lib`,
      ...Object.fromEntries(['PWD', 'OLDPWD', 'INIT_CWD'].map((name) => [name, path])),
      DIRENV_DIR: `-${path}`,
      npm_package_json: `${path}/package.json`,
    };
    const { bash, run, worktree } = await makeTools({ ...sandboxed, project, env });
    // What starts the sandbox must not be the member's to choose.
    for (const name of ['bash', 'bwrap']) {
      mkdirSync(join(worktree.path, 'node_modules/.bin'), { recursive: true });
      writeFileSync(join(worktree.path, 'node_modules/.bin', name), 'exit 9', { mode: 0o755 });
    }
    for (const listing of [await bash('env'), (await run('env')).output]) {
      expect(listing).not.toContain(path);
      expect(listing).toContain(`NODE_PATH=${worktree.path}/lib`);
      expect(listing).toContain(`PATH=${worktree.path}/node_modules/.bin:`);
    }
    const hook = await run('echo $CLAUDE_PROJECT_DIR', { kind: 'hook' });
    expect(hook.output).toBe(`${path}\n`);
  });

  it('is dropped where a command is allowed by its name', async () => {
    const project = makeProject();
    const env = { PATH: `${project.repo.path}/bin:${project.env.PATH}` };
    const { bash, worktree } = await makeTools({ project, env, mode: 'acceptEdits' });
    const path = await bash('echo $PATH');
    expect(path).toContain(project.env.PATH);
    for (const folder of [project.repo.path, worktree.path]) expect(path).not.toContain(folder);
  });

  it('in an editable install elsewhere turns to the worktree, and the packages stay', async () => {
    const project = makeProject({ 'src/shop.py': 'total = 3', 'src/gone.py': '' });
    const venv = join(project.env.HOME, 'venv');
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
    const where = 'import site; print(site.getsitepackages()[0], end="")';
    const site = execFileSync(`${venv}/bin/python`, ['-c', where], { encoding: 'utf8' });
    writeFiles(site, { 'shop.pth': `${project.repo.path}/src\n`, 'rates.py': 'vat = 10' });
    const script = `#!${venv}/bin/python\nimport shop, rates; print(shop.total, rates.vat)`;
    writeFileSync(`${venv}/bin/report`, script, { mode: 0o755 });
    const env = { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${project.env.PATH}` };
    const { bash } = await makeTools({ ...sandboxed, project, env });
    expect(await bash('echo total = 0 > src/shop.py; rm src/gone.py; report')).toBe('0 10');
    await expect(bash('python3 -c "import gone"')).rejects.toThrow('No module named');
  });

  /** Each installs the checkout in the user's home, and gives the packages' folder and variables. */
  const installs = {
    'behind a shim': (home, python) => {
      const version = join(home, '.pyenv/versions/shop');
      python('-m', 'venv', '--without-pip', version);
      const shim = `#!/bin/sh\nexec "${home}/.pyenv/versions/$(cat .python-version)/bin/python3" "$@"`;
      mkdirSync(join(home, '.pyenv/shims'));
      writeFileSync(join(home, '.pyenv/shims/python3'), shim, { mode: 0o755 });
      const [lib] = readdirSync(join(version, 'lib'));
      return { site: join(version, 'lib', lib, 'site-packages'), front: `${home}/.pyenv/shims:` };
    },
    'made with --user': (_, python) => ({
      site: python('-c', 'import site; print(site.getusersitepackages(), end="")'),
      front: '',
    }),
  };
  it.each(Object.keys(installs))('in an editable install %s turns to the worktree', async (how) => {
    const files = { 'src/shop.py': 'total = 3', 'src/gone.py': '', '.python-version': 'shop' };
    const project = makeProject(files);
    const python = (...args) =>
      execFileSync('python3', args, { env: project.env, encoding: 'utf8' });
    const { site, front } = installs[how](project.env.HOME, python);
    writeFiles(site, { 'shop.pth': `${project.repo.path}/src\n`, 'rates.py': 'vat = 10' });
    const env = { PATH: front + project.env.PATH };
    const { run } = await makeTools({ ...sandboxed, project, env });
    const report = 'python3 -c "import shop, rates; print(shop.total, rates.vat); import gone"';
    const { stdout, stderr } = await run(`echo total = 0 > src/shop.py; rm src/gone.py; ${report}`);
    expect(stdout).toBe('0 10\n');
    expect(stderr).toContain("No module named 'gone'");
  });
});

describe.each([
  ['in the sandbox', sandboxed],
  ['outside it', {}],
])('a command %s', (_, options) => {
  it('waits for no editor, pager or prompt', async () => {
    const wait = 'sleep 600; :';
    const project = makeProject({ a: '' });
    writeFiles(project.root, { ask: `#!/bin/sh\n${wait}` });
    execFileSync('chmod', ['+x', join(project.root, 'ask')]);
    const ask = join(project.root, 'ask');
    for (const key of ['core.editor', 'sequence.editor', 'core.pager']) {
      project.repo.git('config', key, wait);
    }
    project.repo.git('config', 'core.askPass', ask);
    const env = { EDITOR: wait, VISUAL: wait, GIT_ASKPASS: ask, SSH_ASKPASS: ask };
    const { bash } = await makeTools({ ...options, project, env });
    await expect(bash('echo b > a; git commit -a')).rejects.toThrow('empty commit message');
    expect(await bash('git commit -qam b && git rebase -i HEAD~ && git -p log -1')).toContain('b');
    await expect(bash('echo url=https://git.test | git credential fill')).rejects.toThrow(
      'terminal prompts disabled',
    );
    await expect(bash('read -r line </dev/tty')).rejects.toThrow('/dev/tty');
    expect(await bash('$VISUAL a; $EDITOR a; read -r line || echo none')).toBe('none');
  });
});

it('Kumiki’s own git asks for no password', async () => {
  const { repo, root } = makeProject();
  writeFileSync(join(root, 'ask'), '#!/bin/sh\necho typed', { mode: 0o755 });
  repo.git('config', 'core.askPass', join(root, 'ask'));
  const fill = ['-c', 'credential.helper=', 'credential', 'fill'];
  await expect(git(repo.path, fill, { input: 'url=https://git.test\n' })).rejects.toThrow(
    'terminal prompts disabled',
  );
});

it.each([
  [['requirements.txt', 'pyproject.toml'], '-r requirements.txt'],
  [['requirements.txt', 'pyproject.toml', 'src/a.py'], '-r requirements.txt -e .'],
  [['requirements-dev.txt', 'setup.py'], '-r requirements-dev.txt -e .'],
])('the setup proposed for %j installs %s', async (names, what) => {
  const folder = scratch();
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, ''])));
  expect((await proposeCommands(folder)).setup).toContain(`pip install ${what} pytest`);
});
