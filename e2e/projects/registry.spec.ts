import { readFileSync } from 'node:fs';
import { bash, write } from '../../test/support/model';
import { serveRegistry, TOKEN } from '../../test/support/registry';
import { expect, goalToMerge, test } from './support';

test('a project that installs from a private registry goes from a goal to a merge', async ({
  world,
}, testInfo) => {
  const registry = await serveRegistry(testInfo.outputPath('registry'));
  const manifest = { name: 'shop', dependencies: { '@acme/vat': '1.0.0' } };
  const { tarball: resolved, integrity } = registry.dist;
  const packages = {
    '': manifest,
    'node_modules/@acme/vat': { version: '1.0.0', resolved, integrity },
  };
  // Setup runs what an agent can edit.
  const scripts = { postinstall: 'echo "$NPM_TOKEN" > seen.txt', test: 'node --test' };
  try {
    const results = await goalToMerge(world, {
      env: { NPM_TOKEN: TOKEN },
      files: {
        '.kumiki.json': { setup: 'npm ci', check: 'npm test', sandbox: { ports: [registry.port] } },
        '.npmrc': `@acme:registry=${registry.url}\n//127.0.0.1:${registry.port}/:_authToken=\${NPM_TOKEN}\n`,
        '.gitignore': 'node_modules\nseen.txt\n',
        'package.json': { ...manifest, scripts },
        'package-lock.json': { name: 'shop', lockfileVersion: 3, packages },
      },
      work: [
        write('tax.js', "module.exports = (net) => net * require('@acme/vat').rate;\n"),
        write('tax.test.js', "require('node:assert').equal(require('./tax')(100), 10);\n"),
        bash('cat seen.txt'),
      ],
    });
    expect(results.find(({ name }) => name === 'bash').text).toBe('withheld');
  } finally {
    registry.close();
  }
  expect(registry.requests).toContainEqual(expect.objectContaining({ isKnown: true }));
  expect(readFileSync(`${world.repo.path}/package-lock.json`, 'utf8')).toContain(resolved);
});
