import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runHooks } from '../../../src/main/exec/hooks/run';
import { makeTools, writeFiles } from '../../support/tools';

const FILE = `file=$(sed 's/.*"file_path":"\\([^"]*\\)".*/\\1/')`;
const guardOf = (root) =>
  `${FILE}; case "$file" in "${root}"/locked/*) echo "$file is locked" >&2; exit 2; esac`;
const GUARD = guardOf('$CLAUDE_PROJECT_DIR');
const SCRIPT = 'sh "$CLAUDE_PROJECT_DIR"/hooks/guard.sh';

async function guarded(command, files = {}, event = 'PreToolUse') {
  const { runner, worktree } = await makeTools({ files });
  // No agent's edit counts.
  writeFiles(worktree.path, Object.fromEntries(Object.keys(files).map((name) => [name, ''])));
  const write = (name) =>
    runHooks({
      event,
      hooks: { [event]: [{ type: 'command', command }] },
      input: { cwd: worktree.path, tool_input: { file_path: join(worktree.path, name) } },
      runner,
      signal: new AbortController().signal,
    });
  return { write, path: worktree.path };
}

it.each([
  ['the project, in its command', GUARD, {}],
  ['the project, in its script', SCRIPT, { 'hooks/guard.sh': GUARD }],
  [
    'the project, in a file that its script loads',
    SCRIPT,
    { 'hooks/guard.sh': '. "${0%/*}/lib/rules.sh"', 'hooks/lib/rules.sh': GUARD },
  ],
  ['its working directory', SCRIPT, { 'hooks/guard.sh': guardOf('$PWD') }],
])('a guard is honoured that compares the path with %s', async (_, command, files) => {
  const { write, path } = await guarded(command, files);
  expect(await write('locked/a')).toEqual({ blocked: `${path}/locked/a is locked`, errors: [] });
  expect(await write('open/a')).toEqual({ errors: [] });
});

it('a path that a guard puts under the project is one in the worktree', async () => {
  const json = '{"hookSpecificOutput":{"updatedInput":{"file_path":"%s/b"}}}';
  const { write, path } = await guarded(`printf '${json}' "$CLAUDE_PROJECT_DIR"`);
  expect((await write('a')).input).toEqual({ file_path: join(path, 'b') });
});

it('a hook after the call, such as a formatter, gets the file that was written', async () => {
  const command = `test -d "$CLAUDE_PROJECT_DIR"; ${FILE}; echo "$file" >&2; exit 2`;
  const { write, path } = await guarded(command, {}, 'PostToolUse');
  expect((await write('a')).blocked).toBe(join(path, 'a'));
});
