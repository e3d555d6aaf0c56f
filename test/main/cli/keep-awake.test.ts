import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inhibitSleep } from '../../../src/main/cli/keep-awake';
import { scratch } from '../../support/scratch';

test("the system's program holds the machine awake until it is released", async () => {
  const bin = scratch();
  const log = join(bin, 'log');
  const standIn = `#!/bin/sh\nfor last; do :; done\necho held > '${log}'\n"$last"\necho released > '${log}'\n`;
  for (const name of ['caffeinate', 'systemd-inhibit']) {
    writeFileSync(join(bin, name), standIn, { mode: 0o755 });
  }
  vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());

  const release = inhibitSleep();
  await expect.poll(() => readFileSync(log, 'utf8')).toBe('held\n');
  release();
  await expect.poll(() => readFileSync(log, 'utf8')).toBe('released\n');
});
