import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseNpmrc } from 'ini';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  npmrcWithoutSecrets,
  npmSettings,
  parseYarnrc,
  registriesOf,
  yarnrcWithoutSecrets,
  yarnSettings,
} from '../../../src/main/exec/registries/settings';
import { serveRegistry, TOKEN } from '../../support/registry';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const base64 = (text) => Buffer.from(text).toString('base64');

describe('a registry’s settings', () => {
  it.each([
    ['//r.test/a/:_authToken=${T}', '//r.test/a/', 'Bearer t'],
    ['//r.test:8443/:_auth="dTpw"', '//r.test:8443/', 'Basic dTpw'],
    [`//r.test/:username=u\n//r.test/:_password=${base64('p')}`, '//r.test/', 'Basic dTpw'],
    ['@a:registry=https://u:p@r.test/npm', '//r.test/npm/', 'Basic dTpw'],
    ['_authToken=${UNSET:-d}', '//registry.npmjs.org/', 'Bearer d'],
  ])('%j log in to %s', (text, scope, header) => {
    const npmrc = parseNpmrc(text);
    expect(npmSettings(npmrc, { T: 't' }).logins).toEqual([{ scope, header }]);
    expect(npmSettings(npmrcWithoutSecrets(npmrc), { T: 't' }).logins).toEqual([]);
  });

  it('of Yarn may have the token in one file and the address in another', () => {
    const users = 'npmScopes:\n  acme:\n    npmAuthToken: made-up\n';
    const projects = 'npmScopes:\n  acme:\n    npmRegistryServer: https://r.test\n';
    const all = [users, projects].map(parseYarnrc);
    expect(yarnSettings(all[0], all, {})).toMatchObject({
      logins: [{ scope: '//r.test/', header: 'Bearer made-up' }],
      holdsSecret: true,
    });
    expect(JSON.parse(yarnrcWithoutSecrets(users)).npmScopes.acme.npmAuthToken).toBe('withheld');
  });

  it('send a token in the clear only to an address that they name so', () => {
    const urls = (addresses) =>
      registriesOf({ scope: '//r.test/', header: '' }, addresses).map(({ url }) => url.href);
    expect(urls([])).toEqual(['https://r.test/']);
    expect(urls(['http://r.test/npm'])).toEqual(['http://r.test/']);
  });
});

async function withRegistry(files, options) {
  const project = makeProject({ 'package.json': { name: 'shop' }, ...files });
  const registry = await serveRegistry(join(project.root, 'registry'), options);
  onTestFinished(registry.close);
  const npmrc = (token) =>
    `@acme:registry=${registry.url}\n//127.0.0.1:${registry.port}/:_authToken=${token}\n`;
  return { project, registry, npmrc };
}

describe('a private registry', () => {
  it('is read over TLS from the sandbox, which never holds the token', async () => {
    const { project, registry, npmrc } = await withRegistry({}, { secure: true });
    const { HOME } = project.env;
    writeFiles(HOME, {
      '.npmrc': `${npmrc(TOKEN)}cafile=~/ca.pem\nfetch-retries=0\n`,
      'ca.pem': registry.certificate,
      '.yarnrc.yml': `npmRegistryServer: https://r.test\nnpmAuthToken: ${TOKEN}\n`,
    });
    const options = { project, mode: 'acceptEdits', settings: { sandbox: true } };
    const { bash, worktree } = await makeTools(options);

    await bash('npm install @acme/vat');
    const lockfile = JSON.parse(readFileSync(join(worktree.path, 'package-lock.json'), 'utf8'));
    expect(lockfile.packages['node_modules/@acme/vat'].resolved).toBe(registry.dist.tarball);
    // As for a registry on another machine, npm now takes the proxy.
    expect(await bash('NO_PROXY= no_proxy= npm view --prefer-online @acme/vat version')).toBe(
      '1.0.0',
    );
    const copy = '{ env; cat ~/.npmrc ~/.yarnrc.yml "$NPM_CONFIG_USERCONFIG"; } > copy; true';
    await bash(copy);
    const seen = readFileSync(join(worktree.path, 'copy'), 'utf8');
    expect(seen).toContain(registry.url);
    if (process.platform === 'linux') expect(seen).toContain('https://r.test');
    expect(seen).not.toContain(TOKEN);

    await expect(
      bash(`npm deprecate @acme/vat old --//127.0.0.1:${registry.port}/:_authToken=x`),
    ).rejects.toThrow('can only be read');
    expect(registry.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  });

  it('of an ignored .npmrc is open to setup without a sandbox', async () => {
    const { project, npmrc } = await withRegistry({ '.gitignore': '.npmrc\n' });
    writeFiles(project.repo.path, { '.npmrc': npmrc('${ACME}') });
    const { runner, bash } = await makeTools({ project, env: { ACME: TOKEN } });
    const command = 'npm install --no-audit --no-update-notifier @acme/vat && echo $ACME';
    const setup = await runner.run({ kind: 'setup', command });
    expect(setup.output).toMatch(/added 1 package.*\[masked: registry token\]/s);
    expect(await bash('echo $ACME')).toBe('withheld');
  });
});
