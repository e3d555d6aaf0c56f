import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { withoutInherited } from '../../../src/main/lib/descriptors';
import { scratch } from '../../support/scratch';

it.runIf(process.platform === 'linux')(
  'keeps the descriptors that it is told to, and no others',
  () => {
    const stdio = ['ignore', ...Array(12).fill('pipe')];
    const probe = 'for fd in 2 3 4 12; do [ ! -e /dev/fd/$fd ] || echo $fd; done';
    const { stdout } = spawnSync(...withoutInherited(['sh', '-c', probe], 3), { stdio });
    expect(String(stdout)).toBe('2\n3\n');
  },
);

it('runs no start-up file, and leaves the program’s words and its shells’ options alone', () => {
  const BASH_ENV = join(scratch(), 'start');
  writeFileSync(BASH_ENV, 'echo started');
  const print = 'process.argv[1] + /privileged/.test(process.env.SHELLOPTS)';
  const { stdout } = spawnSync(...withoutInherited([process.execPath, '-p', print, '$(a) ']), {
    env: { PATH: process.env.PATH, BASH_ENV, SHELLOPTS: 'noglob' },
  });
  expect(String(stdout)).toBe('$(a) false\n');
});
