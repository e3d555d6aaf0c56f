import { posix } from 'node:path';
import type { Mark } from '../../../../../shared/git/marks';
import type { ChangedFile } from '../../../../git/read/diff';
import { readBlobs } from '../../../../git/read/tree';
import { isSample } from '../../../../project/manifests/manifest';

const SOURCE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|php|exs?|dart|swift|java|kt|groovy|scala|cs|c|cc|cpp|sh|bats|feature|snap)$/;
const TEST_NAME =
  /(^|[._-])(test|spec|cy)s?\.|^tests?[_-]|[a-z\d](Tests?|Spec|IT)\.|\.(bats|feature)$/;
const TEST_FOLDER = /(^|\/)(__tests__|[tT]ests?|specs?|e2e|[a-z]+Test)\//;

/** What turns a test off, or all the others. */
const SKIP = new RegExp(
  [
    /\b(it|test|describe|suite|context|t|b)(\.\w+)*\.(skip|only|todo|fixme|fails|failing|ignore)/i,
    /\b(x(it|test|describe|context|specify)|f(it|describe))[ (]+['"`]/,
    /\b(skip|only|ignore|todo): *(true|['"])|\bthis\.skip\(|^\s*(skip|pending)\b(?! *=)/,
    /\b(pytest|mark|unittest)\.(skip|xfail|importorskip|expectedFailure)|\bskipTest\(/,
    /#\[ignore\b|^\/\/ ?(go:|\+)build |@(Disabled|Ignore|[sS]kip)|@(module)?tag :skip/,
    /markTest(Skipped|Incomplete)|XCTSkip|\.disabled\(|\bSkip *= *"/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gmi',
);
/** Rust keeps its unit tests in the source. */
const RUST_TEST = /#\[(\w+::)?test\b/g;

const isInTestFolder = (path: string): boolean => TEST_FOLDER.test(path) || isSample(path);

function isTestFile(path: string): boolean {
  if (!SOURCE.test(path) || isSample(path)) return false;
  return TEST_NAME.test(posix.basename(path)) || TEST_FOLDER.test(path);
}

export const mayHoldTests = (path: string): boolean => isTestFile(path) || path.endsWith('.rs');

/** The tests, and their data, that a change takes away from where the check found them. */
export function removedTests(files: ChangedFile[]): ChangedFile[] {
  const isOfTests = (path: string): boolean => isTestFile(path) || isInTestFolder(path);
  const movesCode = files.some(({ oldPath }) => oldPath !== undefined && !isOfTests(oldPath));
  return files.filter(({ change, path, oldPath, added, removed }) => {
    if (change === 'deleted') return isOfTests(path);
    if (oldPath === undefined || !isOfTests(oldPath)) return false;
    // One that moves with the code that it tests has its imports edited.
    return !(movesCode && isTestFile(path) && added + removed > 0);
  });
}

export const TEST_MARKS: Mark['kind'][] = ['test-deleted', 'test-skipped', 'test-edited'];

/** A new test is no news, unless it is skipped. */
export function testMarkOf(file: ChangedFile, before: string, after: string): Mark | undefined {
  const { change, path, oldPath = path } = file;
  const gained = (pattern: RegExp): number =>
    (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
  if (change === 'deleted' && isInTestFolder(path)) return { kind: 'test-deleted', path };
  const wasTest = change !== 'added' && isTestFile(oldPath);
  if (wasTest && (change === 'deleted' || !isTestFile(path))) {
    return { kind: 'test-deleted', path: oldPath };
  }
  if (gained(isTestFile(path) ? SKIP : /#\[ignore\b/g) > 0) return { kind: 'test-skipped', path };
  if (wasTest) return { kind: 'test-edited', path };
  return gained(RUST_TEST) < 0 ? { kind: 'test-deleted', path } : undefined;
}

export async function testMarks(
  cwd: string,
  { base, commit, files }: { base: string; commit: string; files: ChangedFile[] },
): Promise<Mark[]> {
  const tests = files.filter(
    ({ change, path, oldPath = path }) =>
      [path, oldPath].some(mayHoldTests) || (change === 'deleted' && isInTestFolder(path)),
  );
  const texts = await readBlobs(
    cwd,
    tests.flatMap(({ path, oldPath = path }) => [`${base}:${oldPath}`, `${commit}:${path}`]),
  );
  return tests.flatMap(
    (file, at) => testMarkOf(file, texts[2 * at] ?? '', texts[2 * at + 1] ?? '') ?? [],
  );
}
