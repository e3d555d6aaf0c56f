/** A leftover goes back to the task's owner by name, and lands only if the owner then says it is meant. */
import { KumikiError } from '../../../../shared/errors';
import type { Progress } from '../../../../shared/task';
import { listLeftovers, type Leftover } from '../../../git/commit/leftover-kinds';
import { shown } from '../../../git/names';
import { paragraphs } from '../../../lib/text';

type Asked = NonNullable<Progress['leftovers']>;

export function withAsked(asked: Asked = [], leftovers: Leftover[]): Asked {
  const fresh = leftovers
    .map(({ name }) => ({ path: shown(name), meant: false }))
    .filter(({ path }) => !asked.some((one) => one.path === path));
  return [...asked, ...fresh];
}

/** Only what was asked about can be meant, so that nobody waves files through unseen. */
export function withMeant(asked: Asked = [], paths: string[]): Asked {
  const meant = paths.map((path) => path.replace(/^\.\/|\/$/g, ''));
  return asked.map((one) => (meant.includes(one.path) ? { ...one, meant: true } : one));
}

export function refusalFor(taskId: string, leftovers: Leftover[]): KumikiError {
  const nested = leftovers.filter(({ kind }) => kind === 'repository');
  const files = leftovers.filter(({ kind }) => kind !== 'repository');
  const example = JSON.stringify(files.slice(0, 1).map(({ name }) => shown(name)));
  return new KumikiError(
    'refused',
    paragraphs(
      files.length > 0 &&
        `These look left over, and were not committed: ${listLeftovers(files)}.\nDelete each, or add it to .gitignore. If one belongs in the repository for good, and holds no real secret, name it in "meant" when you complete the task, as in "meant": ${example}. The user is shown what you name.`,
      nested.length > 0 && nestedAdvice(nested.map(({ name }) => shown(name))),
      `Task #${taskId} is not completed: fix this, then complete it again.`,
    ),
  );
}

export function nestedAdvice(folders: string[]): string {
  return `A git repository of its own would land without its files: ${folders.join(', ')}. A scaffolder often makes one. To land the files, delete the folder's .git; to leave them out, add the folder to .gitignore. If you have added it to git, first run "git rm --cached" on it.`;
}
