// Checks Kumiki against the real Claude Code, with a scripted model. See docs/testing.md.
// Usage: npm run test:claude-code -- [--dir FOLDER] [VERSION...]
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { dir: { type: 'string' } },
});
const versions = positionals.length > 0 ? positionals : ['2.1.47', '2.1.358'];
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kumiki-cc-')));

/** The command that starts this version. No install script is run. */
function install(version) {
  const dir = resolve(values.dir ?? scratch, version);
  const packages = join(dir, 'node_modules', '@anthropic-ai');
  if (!existsSync(packages)) {
    mkdirSync(dir, { recursive: true });
    const flags = ['--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, `@anthropic-ai/claude-code@${version}`], {
      stdio: 'inherit',
    });
  }
  const script = join(packages, 'claude-code', 'cli.js');
  return existsSync(script)
    ? [process.execPath, script]
    : [join(packages, `claude-code-linux-${process.arch}`, 'claude')];
}

/** With no network but loopback, and none of the user's variables. */
function checkIsolated(version, teammateMode, command) {
  const root = mkdtempSync(join(scratch, 'run-'));
  const session = fileURLToPath(new URL('session.ts', import.meta.url));
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const withLoopback = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const inside = [...withLoopback, process.execPath, '--import', 'tsx'];
  console.log(`\nClaude Code ${version}, teammates ${teammateMode}`);
  const { status, error } = spawnSync(
    'unshare',
    ['--net', ...asRoot, ...inside, session, root, teammateMode, ...command],
    {
      stdio: 'inherit',
      env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, HOME: root },
    },
  );
  if (error) console.error(`This check needs Linux with unshare, ip and tmux: ${error.message}`);
  return status === 0;
}

try {
  for (const version of versions) {
    const command = install(version);
    for (const mode of ['in-process', 'tmux']) {
      if (!checkIsolated(version, mode, command)) process.exitCode = 1;
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
