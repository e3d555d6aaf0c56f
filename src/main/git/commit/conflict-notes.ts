/**
 * Where git cannot mark a conflict inside a file, it leaves one side's version there, and any
 * `git add` then drops the other side without a word. So a note with markers takes that file's place.
 * Whatever commits it, it is caught as markers are, and it goes only when somebody chooses.
 */
import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../../lib/quote';
import { unlessMissing } from '../../store/errors';
import { adminNamedBy } from '../worktree/admin';
import { mergeHead, readHead } from './commit-all';
import { filesWithNewMarkers, NOTE_SIGN } from './markers';
import { rawFields, rawInput, rawPath, shown, splitRecord } from '../names';
import { git, gitLines, gitRawFields } from '../run';
import { differingFrom, GITLINK, type FileEntry } from '../read/status';

interface Conflict {
  /** Raw: see names.ts. */
  name: string;
  base?: FileEntry;
  ours?: FileEntry;
  theirs?: FileEntry;
}

/** What git said of a conflict, and the raw names that it concerns. */
interface Remark {
  names: string[];
  text: string;
}

interface Merge {
  conflicts: Conflict[];
  /** The files that git gave markers. */
  marked: string[];
  remarks: Remark[];
}

const STAGES = ['base', 'ours', 'theirs'] as const;
const KINDS: Partial<Record<string, string>> = {
  '100755': 'an executable file',
  '120000': 'a symbolic link',
  [GITLINK]: 'a submodule',
};
const DIFF_LINES = 30;
const DIFF_BYTES = 20_000;
/** For a conflict that belongs to no file, such as a folder that was renamed two ways. */
const GENERAL_NOTE = 'MERGE.conflict';
/** In the admin folder: the two parents of each merge whose conflicts have had their notes. */
const NOTED = 'kumiki-noted';
const OTHER = 'the other side';

/** For a merge that has just stopped. `other` names what is merged in. Gives every file to resolve. */
export async function noteConflicts(cwd: string, other: string): Promise<string[]> {
  const [conflicts, { commit }, merging = ''] = await Promise.all([
    unmerged(cwd),
    readHead(cwd),
    mergeHead(cwd),
  ]);
  const { marked, remarks } = await replay(cwd, 'HEAD', merging, other);
  const files: string[] = [];
  for (const conflict of conflicts) {
    const name = shown(conflict.name);
    files.push(marked.includes(name) ? name : await writeNote(cwd, conflict, remarks, other));
  }
  if (files.length === 0) {
    const advice = 'Put the files where they belong, then delete this note.';
    await addNote(cwd, GENERAL_NOTE, framed([...remarks.map(({ text }) => text), advice], []));
    files.push(GENERAL_NOTE);
  }
  await appendFile(join(await adminNamedBy(cwd), NOTED), `${commit} ${merging}\n`);
  return files;
}

/**
 * Before a commit, notes what nobody has decided: a path that is still unmerged and holds one side's
 * version, and what a teammate's own merge since `known` left as git had left it.
 */
export async function noteUndecided(cwd: string, head: string, known: string[]): Promise<void> {
  const record = join(await adminNamedBy(cwd), NOTED);
  const [open, merging, closed, noted = ''] = await Promise.all([
    unmerged(cwd),
    mergeHead(cwd),
    known.includes(head)
      ? []
      : gitLines(cwd, ['rev-list', '--merges', '--parents', head, '--not', ...known, '--']),
    unlessMissing(readFile(record, 'utf8')),
  ]);
  if (open.length > 0) {
    const merge = merging ? await replay(cwd, 'HEAD', merging, OTHER) : undefined;
    const sides = [open.map(({ ours }) => ours), open.map(({ theirs }) => theirs)];
    await noteUnchanged(cwd, { marked: [], remarks: [], ...merge, conflicts: open }, sides);
  }
  const merges = closed.map((line) => line.split(' ').slice(1, 3));
  for (const [ours = '', theirs = ''] of merging ? [[head, merging], ...merges] : merges) {
    if (noted.includes(`${ours} ${theirs}`)) continue;
    const merge = await replay(cwd, ours, theirs, OTHER);
    await noteUnchanged(cwd, merge, [merge.conflicts.map((one) => one.ours ?? one.theirs)]);
    await appendFile(record, `${ours} ${theirs}\n`);
  }
}

/** Notes each conflict without markers whose file is one of these versions, which a commit holds. */
async function noteUnchanged(
  cwd: string,
  { conflicts, marked, remarks }: Merge,
  versions: (FileEntry | undefined)[][],
): Promise<void> {
  const unchanged = new Set<string>();
  for (const version of versions) {
    const entries = version.flatMap((entry) => entry ?? []);
    const differing = await differingFrom(cwd, entries);
    for (const { name } of entries) if (!differing.includes(name)) unchanged.add(name);
  }
  for (const conflict of conflicts) {
    if (!unchanged.has(conflict.name) || marked.includes(shown(conflict.name))) continue;
    await writeNote(cwd, conflict, remarks, OTHER);
  }
}

async function unmerged(cwd: string): Promise<Conflict[]> {
  return conflictsOf(await gitRawFields(cwd, ['ls-files', '-z', '--unmerged']));
}

/** A name that both sides gave up, as when each renamed the file, leaves nothing to choose. */
function conflictsOf(records: string[]): Conflict[] {
  const conflicts = new Map<string, Conflict>();
  for (const record of records) {
    const [name, mode = '', id = '', stage] = splitRecord(record);
    const side = STAGES[Number(stage) - 1] ?? 'base';
    conflicts.set(name, { ...conflicts.get(name), name, [side]: { mode, id, name } });
  }
  return [...conflicts.values()].filter(({ ours, theirs }) => ours ?? theirs);
}

/** Makes a merge again in memory, to learn which files git could mark, and what it said. */
async function replay(cwd: string, ours: string, theirs: string, other: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '--allow-unrelated-histories', '-z', ours, theirs];
  const { exitCode, bytes } = await git(cwd, args, { ok: [1] });
  if (exitCode === 0) return { conflicts: [], marked: [], remarks: [] };
  const [tree = '', ...fields] = rawFields(bytes);
  const end = fields.indexOf('');
  const remarks: Remark[] = [];
  // After the tree and the files, each message is a count, that many names, a type and a text.
  for (let at = end + 1; at > 0 && at < fields.length;) {
    const names = fields.slice(at + 1, at + 1 + Number(fields[at]));
    const [type = '', said = ''] = fields.slice(at + 1 + names.length, at + 3 + names.length);
    const text = shown(said).replaceAll(` ${theirs}`, ` ${other}`).replaceAll(` ${ours}`, ' yours');
    if (type.startsWith('CONFLICT') && !/contents|binary|modify\/delete/.test(type)) {
      remarks.push({ names, text: `git says: ${text.trim()}` });
    }
    at += names.length + 3;
  }
  const conflicts = conflictsOf(fields.slice(0, end));
  return { conflicts, marked: await filesWithNewMarkers(cwd, ours, tree), remarks };
}

/** Gives the note's name. A submodule's folder stays, so its note lies beside it. */
async function writeNote(
  cwd: string,
  conflict: Conflict,
  remarks: Remark[],
  other: string,
): Promise<string> {
  const { name, ours, theirs } = conflict;
  const beside = [ours, theirs].some((entry) => entry?.mode === GITLINK);
  const said = remarks.filter(({ names }) => names.includes(name)).map(({ text }) => text);
  const intro = beside
    ? `This note is about ${shown(name)}. Choose, then delete the note.`
    : `This note stands in for ${shown(name)}. Choose a side, or take one and redo the other's change on it (generate a lockfile again).`;
  const text = framed(
    [intro, ...said, ...(await describeSide(cwd, conflict, ours, 'Your side'))],
    await describeSide(cwd, conflict, theirs, `On ${other}, the work`),
  );
  const file = beside ? `${name}.conflict` : name;
  await (beside ? addNote : replaceFile)(cwd, file, text);
  return shown(file);
}

function framed(ours: string[], theirs: string[]): string {
  const lines = ['<<<<<<< yours', NOTE_SIGN, ...ours, '=======', ...theirs, '>>>>>>> theirs'];
  return `${lines.join('\n')}\n`;
}

/** The commands need no unmerged index, so they also work once the note has been committed. */
async function describeSide(
  cwd: string,
  { name, base }: Conflict,
  entry: FileEntry | undefined,
  who: string,
): Promise<string[]> {
  const path = quote(`./${shown(name)}`);
  if (!entry) {
    const did = base ? 'deleted it, or moved it away' : 'has no such file';
    return [`${who} ${did}. To choose that, run in the worktree's top folder:`, `  rm -r ${path}`];
  }
  const { mode, id } = entry;
  const did = !base ? 'put it here' : base.id === id ? 'kept its content' : 'changed it';
  const kind = KINDS[mode] ? `, as ${KINDS[mode]}` : '';
  const take =
    mode === GITLINK
      ? `git -C ${path} checkout ${id} && git add ${path}`
      : `git update-index --add --cacheinfo ${mode} ${id} ${quote(shown(name))} && git checkout-index -f ${path}`;
  return [
    `${who} ${did}${kind}. To choose that, run in the worktree's top folder:`,
    `  ${take}`,
    ...(base && base.mode !== GITLINK && mode !== GITLINK ? await diffOf(cwd, base, entry) : []),
  ];
}

/** Nothing for a binary file. */
async function diffOf(cwd: string, from: FileEntry, to: FileEntry): Promise<string[]> {
  const args = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', from.id, to.id];
  const lines = (await git(cwd, args, { limit: DIFF_BYTES })).stdout.trimEnd().split('\n');
  const start = lines.findIndex((line) => line.startsWith('@@'));
  if (start < 0) return [];
  const cut = lines.length - start > DIFF_LINES ? ['…'] : [];
  return [...lines.slice(start, start + DIFF_LINES), ...cut].map((line) => `  ${line}`);
}

/** It may be a link, which must not be followed. */
async function replaceFile(cwd: string, name: string, text: string): Promise<void> {
  await rm(rawPath(cwd, name), { force: true });
  await writeFile(rawPath(cwd, name), text, { flag: 'wx' });
}

/** Staged, as the project might ignore its name. */
async function addNote(cwd: string, name: string, text: string): Promise<void> {
  await replaceFile(cwd, name, text);
  await git(cwd, ['update-index', '--add', '-z', '--stdin'], { input: rawInput([name]) });
}
