/** What a failed check may have lacked: ignored files of its owner's worktree, or of the checkout. */
import { posix } from 'node:path';
import { listSome } from '../../../../shared/format';
import { listIgnored } from '../../../git/read/ignored';

/** Folders of installed packages and of caches, which say nothing of anybody's work. */
const INSTALLED = [
  'node_modules',
  '.venv',
  'venv',
  '.tox',
  '__pycache__',
  '.*_cache',
  '.gradle',
  '.claude',
];
const BUILT =
  /(^|\/)(dist|build|_build|target|out|coverage|vendor|deps|\.next|\.turbo)\/|\.(log|pyc)$/;
const ENV_FILE = /(^|\/)\.env(\.(local|test|testing|development)){0,2}$/;
const SAYS_MISSING =
  /ENOENT|no such file|not found|NotFound|missing|does ?n.t exist|does not exist|(can ?not|can't|could ?n.t|could not|unable to|failed to) (find|open|read|load|resolve|stat|access)/i;
const MOST_OFFERED = 10;
const MOST_NAMED = 20;

export const ignoredIn = (worktree: string): Promise<string[]> => listIgnored(worktree, INSTALLED);

/** An import leaves out the extension, and a relative path the first folders. */
function mentions(text: string, path: string): boolean {
  const { dir, base, name } = posix.parse(path);
  const spellings = dir ? [base, `${posix.basename(dir)}/${name}`] : [base, `./${name}`];
  return spellings.some((spelling) => {
    const literal = spelling.replace(/[^\w/-]/g, '\\$&');
    return (
      text.includes(spelling) && new RegExp(`(?<![\\w.-])${literal}(?![\\w/-]|\\.\\w)`).test(text)
    );
  });
}

interface Wanted {
  /** The output says that they are missing. */
  named: string[];
  /** Those, and others that a check which fails on any code is likely to lack. */
  likely: string[];
}

/** `absent` are ignored files of the checkout that the check did not have. */
export function wantedAmong(absent: string[], command: string, output: string): Wanted {
  const files = absent.filter((path) => !BUILT.test(path));
  const complaints = output
    .split('\n')
    .filter((line) => SAYS_MISSING.test(line))
    .join('\n');
  const named = files.filter((path) => mentions(complaints, path));
  const all = `${command}\n${output}`;
  const likely =
    named.length > 0 ? named : files.filter((path) => ENV_FILE.test(path) || mentions(all, path));
  return { named: named.slice(0, MOST_OFFERED), likely: likely.slice(0, MOST_OFFERED) };
}

/** For an owner whose worktree has these ignored files, which the check did not have. */
export function didNotLand(files: string[], output: string): string | undefined {
  if (files.length === 0) return undefined;
  const sorted = [...new Set([...files.filter((path) => mentions(output, path)), ...files])];
  return `The check runs on a fresh checkout of your commit. These files in your worktree are ignored by git, so they do not land and the check did not have them: ${listSome(sorted, MOST_NAMED)}. If your work needs one, change .gitignore or move the file.`;
}
