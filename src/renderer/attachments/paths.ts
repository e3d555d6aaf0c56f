const SHOWN = 8;

/** The `@word` that ends at the caret. An address such as `me@example.com` is none. */
export function mentionAt(
  text: string,
  caret: number,
): { start: number; query: string } | undefined {
  const query = /(?:^|[\s(])@([^\s@]*)$/.exec(text.slice(Math.max(0, caret - 300), caret))?.[1];
  return query === undefined ? undefined : { start: caret - query.length - 1, query };
}

/** The files, and the folders that hold them, with a slash at the end. */
export function withFolders(files: string[]): string[] {
  const paths = new Set(files);
  for (const file of files) {
    for (let end = file.indexOf('/'); end >= 0; end = file.indexOf('/', end + 1)) {
      paths.add(file.slice(0, end + 1));
    }
  }
  return [...paths];
}

function hasInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) if ((at = text.indexOf(letter, at) + 1) === 0) return false;
  return true;
}

/** First those whose name starts with it, then those that hold it, then those with its letters. */
export function matchingPaths(paths: string[], query: string): string[] {
  const wanted = query.toLowerCase();
  const ranks: string[][] = [[], [], []];
  for (const path of paths) {
    const text = path.toLowerCase();
    if (!hasInOrder(text, wanted)) continue;
    const startsName = text.startsWith(wanted, text.lastIndexOf('/', text.length - 2) + 1);
    ranks[startsName ? 0 : text.includes(wanted) ? 1 : 2]?.push(path);
  }
  return ranks.flatMap((rank) => rank.sort((a, b) => a.length - b.length)).slice(0, SHOWN);
}
