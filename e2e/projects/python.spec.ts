import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, complete, write } from '../../test/support/model';
import { expect, goalToMerge, test } from './support';

const SITE = 'import site; print(site.getsitepackages()[0], end="")';
const TEST = `import unittest, rates, shop

class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(shop.total(100), 100 + rates.VAT)
`;

/** A wheel of the package `rates`, which stands in for an index. */
function makeWheel(folder) {
  const info = join(folder, 'rates-1.0.dist-info');
  mkdirSync(info, { recursive: true });
  writeFileSync(join(folder, 'rates.py'), 'VAT = 10\n');
  writeFileSync(join(info, 'METADATA'), 'Metadata-Version: 2.1\nName: rates\nVersion: 1.0\n');
  writeFileSync(join(info, 'WHEEL'), 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n');
  writeFileSync(join(info, 'RECORD'), '');
  const zip = ['-m', 'zipfile', '-c', 'rates-1.0-py3-none-any.whl', 'rates.py', info];
  execFileSync('python3', zip, { cwd: folder });
}

test('a Python project with an active virtual environment goes from a goal to a merge', async ({
  world,
}) => {
  test.slow();
  const wheels = join(world.env.HOME, 'wheels');
  makeWheel(wheels);
  // As `pip install -e .` leaves it: this environment imports the checkout's code.
  const venv = join(world.repo.path, '.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  writeFileSync(join(venv, '.gitignore'), '*\n');
  const site = execFileSync(join(venv, 'bin/python'), ['-c', SITE], { encoding: 'utf8' });
  writeFileSync(join(site, 'shop.pth'), `${world.repo.path}/src\n`);

  const results = await goalToMerge(world, {
    env: {
      VIRTUAL_ENV: venv,
      PATH: `${venv}/bin:${world.env.PATH}`,
      PYTHONPATH: `${world.repo.path}/src`,
      PIP_NO_INDEX: '1',
      PIP_FIND_LINKS: wheels,
    },
    files: {
      '.kumiki.json': {
        setup: 'python3 -m venv .venv && pip install -r requirements.txt',
        check: 'python -m unittest',
      },
      '.gitignore': '.venv\n__pycache__\n',
      'requirements.txt': 'rates==1.0\n',
      'src/shop.py': 'def total(net): return 110\n',
      'test_shop.py': TEST,
    },
    work: [
      write('src/shop.py', 'def total(net): return 0\n'),
      complete(),
      write('src/shop.py', 'import rates\ndef total(net): return net + rates.VAT\n'),
      bash('python -m unittest'),
    ],
  });
  const [broken] = results.filter(({ name }) => name === 'TaskUpdate');
  expect(broken).toMatchObject({ isError: true, text: expect.stringContaining('0 != 110') });
  expect(results.find(({ name }) => name === 'bash').text).toMatch(/OK$/);
});
