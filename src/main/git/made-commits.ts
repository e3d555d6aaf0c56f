/**
 * The latest commits that this process has made. An id always names the same commit, so what is known
 * of them saves a landing five git processes.
 */

const KEPT = 500;

const made = new Map<string, { tree?: string; parent?: string }>();

const idIn = (name?: string): string | undefined => name?.match(/^[0-9a-f]{40,}$/)?.[0];

export function noteMade(commit: string, tree: string, parents: string[]): void {
  made.set(commit, {
    tree: idIn(tree),
    parent: parents.length === 1 ? idIn(parents[0]) : undefined,
  });
  const [oldest = ''] = made.keys();
  if (made.size > KEPT) made.delete(oldest);
}

export const knownTree = (commit: string): string | undefined => made.get(commit)?.tree;

/** Where `b` parts from `a`, and its commits since, newest first, if both grew from there in a line. */
export function knownFork(a: string, b: string): { fork: string; since: string[] } | undefined {
  const [held, line] = [new Set(lineOf(a)), lineOf(b)];
  const at = line.findIndex((commit) => held.has(commit));
  const fork = line[at];
  return fork ? { fork, since: line.slice(0, at) } : undefined;
}

function lineOf(commit: string): string[] {
  const line = [];
  for (let id = idIn(commit); id; id = made.get(id)?.parent) line.push(id);
  return line;
}
