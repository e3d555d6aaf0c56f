import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Makes these agents' programs count as installed, for a test that runs none of them. */
export function install({ env }, ...programs) {
  mkdirSync(env.KUMIKI_ENGINE_PATH, { recursive: true });
  for (const name of programs) {
    writeFileSync(join(env.KUMIKI_ENGINE_PATH, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  }
}
