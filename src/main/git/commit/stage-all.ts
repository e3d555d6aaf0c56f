import { rawFields, rawInput } from '../names';
import { configFlags, git } from '../run';
import { GITLINK } from '../read/status';

/** As by default. If git refused a file for its line endings, no work at all could be saved. */
const CONVERT_ENDINGS = 'core.safecrlf=false';

interface Staging {
  env?: Record<string, string>;
  settings?: string[];
  /** The raw names of files and folders that stay as the index has them. */
  except?: string[];
  /** What `linksIn` has just said. */
  links?: string[];
}

/**
 * Does what `git add --all` does. By itself that would run `git status` in each repository that the
 * index links to, and so, outside the sandbox, any filter that an agent has set there. So the links
 * are left to `update-index`, which only reads their HEAD.
 */
export async function stageAll(
  cwd: string,
  { env, settings = [], except = [], ...known }: Staging = {},
): Promise<void> {
  const flags = configFlags([CONVERT_ENDINGS, ...settings]);
  const links = known.links ?? (await linksIn(cwd, env));
  const pathspecs = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  const leftOut = except.map(allBut).flatMap((pattern) => [pattern, `${pattern}/*`]);
  const input = rawInput(['.', ...links.map(allBut), ...leftOut]);
  await git(cwd, [...flags, 'add', '--all', '--sparse', ...pathspecs], { env, input });
  if (links.length === 0) return;
  const update = ['update-index', '--remove', '--ignore-skip-worktree-entries', '-z', '--stdin'];
  await git(cwd, [...flags, ...update], { env, input: rawInput(links) });
}

/** The raw names of the repositories that the index links to. */
export async function linksIn(cwd: string, env?: Record<string, string>): Promise<string[]> {
  const { bytes } = await git(cwd, ['ls-files', '-z', '--stage'], { env });
  if (!bytes.includes(`${GITLINK} `)) return [];
  return rawFields(bytes)
    .filter((entry) => entry.startsWith(`${GITLINK} `))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

/** A pattern with every character escaped: git refuses a plain path that is in an ignored folder. */
const allBut = (name: string): string => `:(exclude)${name.replace(/[^/]/g, '\\$&')}`;
