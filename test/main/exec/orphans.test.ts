import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import which from 'which';
import { processesIn } from '../../support/processes';
import { scratch } from '../../support/scratch';
import { makeTools } from '../../support/tools';

/** bubblewrap ties a sandbox to its parent only once it is built. This one never gets that far. */
function slowToTie() {
  const bin = scratch();
  const script = `for word; do shift; [ "$word" = --die-with-parent ] || set -- "$@" "$word"; done
    exec '${which.sync('bwrap')}' "$@"`;
  writeFileSync(join(bin, 'bwrap'), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  return { PATH: `${bin}:${process.env.PATH}` };
}

it.runIf(process.platform === 'linux')(
  'leaves nothing of a check that is called off while its sandbox is being built',
  async () => {
    const tools = await makeTools({
      settings: { sandbox: true },
      mode: 'acceptEdits',
      env: slowToTie(),
    });
    const sandboxed = () =>
      processesIn(tools)
        .map(({ command }) => command)
        .filter((one) => /^(sleep|socat TCP)/.test(one));
    const stop = new AbortController();
    const check = tools.run('sleep 600', { signal: stop.signal });
    await expect.poll(sandboxed).toContain('sleep 600 ');
    stop.abort();
    await check.catch(() => undefined);
    await expect.poll(sandboxed).toEqual([]);
  },
);
