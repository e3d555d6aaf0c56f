import { git } from '../run';

/** Whether the checkout's last commit has `word` in a file's name or text. It stays off the command line. */
export async function commitHoldsWord(repo: string, word: string): Promise<boolean> {
  const [names, texts] = await Promise.all([
    git(repo, ['ls-tree', '-r', '-z', '--name-only', 'HEAD'], { ok: [128] }),
    git(repo, ['grep', '--quiet', '-I', '-w', '-F', '-f', '-', 'HEAD'], {
      input: word,
      ok: [1, 128],
    }),
  ]);
  return texts.exitCode === 0 || names.stdout.split(/[\0/.]/).includes(word);
}
