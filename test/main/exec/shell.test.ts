import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openTeamSandbox } from '../../../src/main/exec/team-sandbox';
import { identify } from '../../../src/main/store/locks/process';
import { makeTools } from '../../support/tools';

const lives = async (pid) => (await identify(Number(pid))) !== undefined;

/** Those of all its threads. Only Linux tells, and only there does the sandbox start any. */
function childrenOf(pid) {
  const threads = process.platform === 'linux' ? readdirSync(`/proc/${pid}/task`) : [];
  return threads.flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
  );
}

describe('bash', () => {
  it('keeps the working directory and exported variables between calls', async () => {
    const { bash, use, worktree } = await makeTools({ files: { '資料 a/x': '' } });
    await bash(`cd '資料 a' && export GREETING="it's me"`);
    await expect(bash('set -e; false; echo unreached')).rejects.toThrow('[Exit code 1]');
    expect(await bash('pwd; echo "$GREETING" $KUMIKI_AGENT')).toBe(
      `${worktree.path}/資料 a\nit's me alice`,
    );
    expect(await use('bash', { restart: true, command: 'pwd; echo "[$GREETING]"' })).toBe(
      `${worktree.path}\n[]`,
    );
  });

  it('goes back to the worktree when its working directory is gone', async () => {
    const { bash, worktree } = await makeTools({ files: { 'a/x': '' } });
    await bash('cd a');
    rmSync(join(worktree.path, 'a'), { recursive: true });
    expect(await bash('pwd')).toMatch(`${worktree.path}\n[The working directory was gone`);
  });

  it('gives a failure its output and exit code, and survives any command', async () => {
    const { bash } = await makeTools();
    await expect(bash('echo out; echo err > /dev/stderr; exit 3')).rejects.toThrow(
      'out\nerr\n[Exit code 3]',
    );
    await expect(bash('echo "unclosed')).rejects.toThrow('unexpected EOF');
    expect(await bash('cat; printf "\\033[31mred\\0"')).toBe('red');
    expect(await bash(`wc -c <<'END'\n${'x'.repeat(200_000)}\nEND`)).toBe('200001');
    await expect(bash('kill $$; sleep 600')).rejects.toThrow();
    await expect.poll(() => bash('echo back')).toMatch(/^back\n\[This ran in a new shell/);
  });

  it('leaves no job running when a command kills its shell', async () => {
    const { bash } = await makeTools();
    const pid = await bash(`trap '' TERM; sleep 600 & echo $!`);
    await expect(bash('kill -9 $$; sleep 600')).rejects.toThrow('The shell ended under it');
    await expect.poll(() => lives(pid)).toBe(false);
  });

  it('refuses a command that is too long or too deeply nested, in any mode', async () => {
    const { judge, verdict } = await makeTools();
    const nested = (open, close, depth) => `echo ${open.repeat(depth)}1${close.repeat(depth)}`;
    const reason = async (command) => (await judge('bash', { command })).reason;
    expect(await reason(`echo ${'x'.repeat(500_000)}`)).toContain('500,000 characters');
    for (const [open, close] of [
      ['$(', ')'],
      ['<(cat ', ')'],
      ['${a:-', '}'],
      ['$((', '))'],
    ]) {
      expect(await reason(nested(open, close, 1000))).toContain('more than 20 deep');
    }
    expect(await verdict(nested('$(echo ', ')', 20))).toBe('allow');
    expect(await verdict(`cat <<'END'\n${'$('.repeat(1000)}\nEND`)).toBe('allow');
  });

  it('lets a command end a job of its own by number, and go on', async () => {
    const { bash } = await makeTools();
    const start = 'set -eu; sleep 600 & sleep 600 | cat & sleep 0.2';
    expect(await bash(`${start}; kill %1; kill -9 %%; wait; echo after`)).toMatch(/after$/);
    await expect(bash('kill %7')).rejects.toThrow('no such job');
  });

  it('streams output while the command runs', async () => {
    const { bash, worktree } = await makeTools();
    const onOutput = () => writeFileSync(join(worktree.path, 'seen'), '');
    const command = 'echo first; until [ -e seen ]; do sleep 0.02; done; echo second';
    expect(await bash(command, { onOutput })).toBe('first\nsecond');
  });

  it('holds no trace of the key in its environment', async () => {
    const key = 'sk-ant-made-up-for-tests';
    const env = { MY_COPY: `Bearer ${key}`, CLAUDE_CODE_OAUTH_TOKEN: 'made-up', KEPT: 'yes' };
    const { bash, run } = await makeTools({ env });
    const { stdout } = await run('env');
    for (const listing of [await bash('env'), stdout]) {
      expect(listing).toContain('KEPT=yes');
      expect(listing).not.toMatch(/ANTHROPIC_|made-up/);
    }
  });

  it('ends a command and its children at the time-out, and leaves other jobs running', async () => {
    const { bash, use, worktree } = await makeTools();
    const server = await bash('sleep 600 & echo $!');
    const command = `trap '' TERM; sleep 600 & echo $! > pid; wait`;
    await expect(use('bash', { command, timeout_ms: 1000 })).rejects.toThrow('timed out after');
    await expect.poll(() => lives(readFileSync(join(worktree.path, 'pid')))).toBe(false);
    expect(await lives(server)).toBe(true);
  });

  it('ends a command that is interrupted', async () => {
    const { bash } = await makeTools();
    const stop = new AbortController();
    let pid;
    const onOutput = (text) => {
      pid = text;
      stop.abort(new Error('interrupted'));
    };
    await expect(
      bash('sleep 600 & echo $!; wait', { signal: stop.signal, onOutput }),
    ).rejects.toThrow('interrupted');
    await expect.poll(() => lives(pid)).toBe(false);
    expect(await bash('echo again')).toBe('again');
  });

  it('cuts long output, and points to a file that the member can read', async () => {
    const { bash, use } = await makeTools();
    const text = await bash('seq 1 50000');
    expect(text.length).toBeLessThan(30_000);
    expect(text).toMatch(/^1\n2\n.*\n50000$/s);
    const [, file_path] = /output is in (.+\.txt):/.exec(text);
    expect(await use('read', { file_path, view_range: [25_000, 25_001] })).toBe(
      '25000\t25000\n25001\t25001',
    );
    await expect(use('write', { file_path, content: '' })).rejects.toThrow();
  });
});

describe('a background command', () => {
  it('shows its new output, and can be stopped', async () => {
    const { use } = await makeTools();
    const command = 'echo $BASHPID; sleep 600';
    expect(await use('bash', { command, run_in_background: true })).toContain('Started job 1');
    let first;
    await expect.poll(async () => (first = await use('bash_job', { job: 1 }))).toMatch(/^\d+\n/);
    expect(await use('bash_job', { job: 1 })).toBe('(no new output)\n[Job 1 is running.]');
    expect(await use('bash_job', { job: 1, stop: true })).toContain('was stopped');
    await expect.poll(() => lives(parseInt(first))).toBe(false);
    await expect(use('bash_job', { job: 7 })).rejects.toThrow('Your jobs: 1');
  });

  it('is stopped once it has printed 50 MB', async () => {
    const { use, bash } = await makeTools();
    const pid = Number(await bash('echo $$'));
    await use('bash', { command: `trap '' PIPE; yes; sleep 600`, run_in_background: true });
    await expect
      .poll(() => use('bash_job', { job: 1 }))
      .toContain('[Job 1 was stopped, as it printed more than 50 MB');
    expect(await lives(pid)).toBe(true);
  });

  it('reports how it ended', async () => {
    const { use } = await makeTools();
    await use('bash', { command: 'exit 4', run_in_background: true });
    await expect.poll(() => use('bash_job', { job: 1 })).toContain('exited with code 4');
  });

  it('ends with its runner, and no other', async () => {
    const { bash, runner, seat } = await makeTools();
    const own = await bash('nohup sleep 600 >/dev/null 2>&1 & echo $!');
    const other = await seat({ name: 'bob' }).bash('sleep 600 & echo $!');
    await runner.close();
    await expect.poll(() => lives(own)).toBe(false);
    expect(await lives(other)).toBe(true);
    await expect(bash('true')).rejects.toThrow('alice has stopped');
  });
});

describe('a command of the user’s', () => {
  it('gets its input, keeps its streams apart, and leaves nothing running', async () => {
    const { run } = await makeTools();
    const command = 'cat /dev/stdin; sleep 600 & echo $! > /dev/stderr; exit 2';
    const result = await run(command, { stdin: '組木' });
    expect(result).toMatchObject({ exitCode: 2, timedOut: false, stdout: '組木' });
    await expect.poll(() => lives(result.stderr)).toBe(false);
  });

  it('times out', async () => {
    const { run } = await makeTools();
    const result = await run('sleep 600', { timeoutSeconds: 0.1 });
    expect(result).toMatchObject({ exitCode: null, timedOut: true });
  });
});

describe('after a kill', () => {
  it('the next sandbox ends what was left running, and nothing else', async () => {
    const { options, worktree, bash } = await makeTools();
    const { stateDir } = options;
    const ofLiveWorkshop = await bash('sleep 600 & echo $!');
    const runner = spawn(
      process.execPath,
      ['--import', 'tsx', join(import.meta.dirname, 'runner.ts'), stateDir, worktree.path],
      { stdio: ['ignore', 'pipe', 'inherit'] },
    );
    const [line] = await once(runner.stdout, 'data');
    const { check, job, temp } = JSON.parse(line);
    const children = childrenOf(runner.pid);
    runner.kill('SIGKILL');
    await once(runner, 'exit');
    expect(await lives(check)).toBe(true);

    // An entry whose id now belongs to another process.
    const bystander = spawn('sleep', ['600'], { detached: true });
    onTestFinished(() => void bystander.kill());
    const record = join(stateDir, 'running', temp.split('/').pop());
    const entry = { process: { pid: bystander.pid, start: 'earlier' }, group: true };
    writeFileSync(join(record, `${bystander.pid}.json`), JSON.stringify(entry));

    await (await openTeamSandbox(options)).close();
    await expect.poll(() => Promise.all([check, job, ...children].map(lives))).not.toContain(true);
    expect(await Promise.all([bystander.pid, ofLiveWorkshop].map(lives))).toEqual([true, true]);
    expect(existsSync(temp)).toBe(false);
    expect(readdirSync(join(stateDir, 'running'))).toHaveLength(1);
  });
});
