import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { exceptions, makeTools } from '../../support/tools';

const files = { 'src/cart.js': 'cart\n', 'notes.md': '' };

describe('a read-only member', () => {
  const readOnly = () => makeTools({ files, member: { readOnly: true } });

  it('has no tool that edits, even in bypassPermissions', async () => {
    const { tools, judge } = await readOnly();
    const names = tools.map(({ definition }) => definition.name);
    expect(names).toEqual(['bash', 'bash_job', 'read', 'glob', 'grep']);
    expect(await judge('write', { file_path: 'x', content: '' })).toMatchObject({
      reason: expect.stringContaining('read-only'),
    });
  });

  it('runs commands that only read', async () => {
    const { verdict, bash } = await readOnly();
    const commands = [
      ...[
        'git log --oneline -5 main..HEAD',
        'git --no-pager diff --stat HEAD~1 -- src',
        'git status',
      ],
      ...[
        'git show HEAD:src/cart.js | head -n 20',
        'git branch -a',
        "git branch --list 'kumiki/*'",
      ],
      ...['git log --format="%h %s" 2>&1 | sort | uniq -c', 'git diff --text 2>/dev/null'],
      ...[
        'git log -1 HEAD@{0}',
        'git show HEAD^{tree}',
        'git blame -L 1,5 notes.md',
        'git stash list',
      ],
      ...[
        'cd src && ls -la',
        'wc -l src/*.js',
        "find . -name '*.js' -type f",
        'grep -rn /cart src',
      ],
      ...[
        'sed -n 1,20p notes.md',
        'echo "$KUMIKI_AGENT in $(pwd)"',
        'timeout 5 git log',
        'git -C src log',
      ],
    ];
    expect(await exceptions(verdict, 'allow', commands)).toEqual([]);
    expect(await bash('git log --format=%s')).toBe('Start');
  });

  it('does not let git obey a bare repository among the files', async () => {
    const { bash, worktree } = await readOnly();
    worktree.git('init', '-q', '--bare', 'planted');
    await expect(bash('git -C planted branch')).rejects.toThrow('safe.bareRepository');
  });

  it('is refused whatever could write, run something, or read beyond its worktree', async () => {
    const { verdict, worktree, root } = await readOnly();
    symlinkSync(root, join(worktree.path, 'out'));
    const commands = [
      ...['git log --output=x', 'git diff --outp x', 'git diff --ext-diff', 'git grep -nOtouch x'],
      ...['git -c core.pager=x log', 'git --exec-path=. log', 'GIT_EXTERNAL_DIFF=x git diff'],
      ...['git branch new', 'git branch -D main', 'git branch -v new', 'git tag v1', 'git stash'],
      ...[
        'git reflog expire --all',
        'git config a.b c',
        'git commit -m x',
        'git log $FLAGS',
        'git log *',
      ],
      ...['git log > x', 'git log >> x', 'git log &> x', 'git log >& x', 'cat <> x', '{ ls; } > x'],
      ...[
        'git log | tee x',
        'ls; rm x',
        'echo $(rm x)',
        'cat <(rm x)',
        'cat <<E\n$(rm x)\nE',
        'ls `rm x`',
      ],
      ...['find . -delete', 'find . -exec rm {} +', 'sort -o x notes.md', 'uniq notes.md x'],
      ...[
        "sed -n '1w x' notes.md",
        'sed -i s/a/b/ notes.md',
        'rg --pre=rm x',
        'ls | xargs cat',
        './ls',
      ],
      ...[
        'ls() { rm x; }; ls',
        'PATH=. ; ls',
        'echo ${x:=1}',
        'echo $((x))',
        'git log --{output=x,}',
      ],
      ...['cat ../bob/x', 'cat ~/notes', 'ls /', 'cat out/x', 'cat out/../x', 'cat o*/x', 'ls o*'],
      ...[
        'cd .. && ls',
        'cd; ls',
        'grep -e x /',
        'rg --files /',
        `sh -c 'ls &>/dev/null rm x'`,
        'cat < ~/notes',
        'git -C .. log',
        'git diff --no-index a b',
        'ls "',
      ],
    ];
    expect(await exceptions(verdict, 'deny', commands)).toEqual([]);
  });
});
