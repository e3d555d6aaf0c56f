/** What a failed command's output says that it could not reach. None of it is believed yet. */

export interface Symptoms {
  ports: number[];
  /** `isFolder` if it was making one. */
  unwritable: { path: string; isFolder: boolean }[];
  sockets: string[];
  unreadable: string[];
  /** A proxy may have turned it away. */
  refusedByProxy: boolean;
  nests: boolean;
}

const LINES = 2000;
const LINE_LENGTH = 1000;
const MOST = 20;

const REFUSED =
  /ECONNREFUSED|connection refused|\brefused\b|connect call failed|(could ?n[o']t|can[o']*n?o?t|failed to|unable to) connect/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)(?:\]?:|["')]*,? ?\(?port[ =]|', )(\d{1,5})\b/gi;
const READ_ONLY = /EROFS|read-only file system/i;
/** Seatbelt has one error for all that it refuses. */
const NOT_PERMITTED = /EPERM|operation not permitted/i;
const MAKES_FOLDER = /mkdir|makedirs|creat\w+ (\w+ )?(dir|folder)/i;
const CONNECTS = /connect|socket|dial unix/i;
const UNREADABLE =
  /ENOENT|EACCES|EPERM|no such file|permission denied|not permitted|not accessible/i;
const PROXY = /allowlist|\bE?403\b|\bforbidden\b/i;
const NESTS =
  /sandbox_apply: Operation not permitted|No usable sandbox|Failed to move to new namespace|bwrap: (No permissions to creat|Creating new namespace|setting up uid map|Failed to make \/ slave)|unshare: (unshare failed|write failed)|bootstrap_check_in.*Permission denied/;

/** Quoted ones may hold spaces. */
const PATH = /['"‘“`](\/[^'"’”`]+)['"’”`]|(?:^|[\s(=]|unix:\/\/)(\/[^\s'"’”`:,;()]+)/g;

const pathsIn = (line: string): string[] =>
  [...line.matchAll(PATH)].map(([, quoted, bare = '']) => quoted ?? bare.replace(/\.$/, ''));

const portsIn = (text: string): number[] =>
  [...text.matchAll(LOCAL_PORT)].map(([, port]) => Number(port));

const some = <Item>(items: Item[]): Item[] => [...new Set(items)].slice(0, MOST);

/** Without `guesses`, a symptom and what it is about stand on one line. */
export function symptomsOf(
  command: string,
  output: string,
  platform = process.platform,
  guesses = true,
): Symptoms {
  const lines = output
    .split('\n')
    .slice(-LINES)
    .map((line) => line.slice(0, LINE_LENGTH));
  const saying = (pattern: RegExp): string[] => lines.filter((line) => pattern.test(line));
  const refusals = saying(REFUSED);
  const named = refusals.flatMap(portsIn);
  const unwritable = saying(platform === 'darwin' ? NOT_PERMITTED : READ_ONLY).flatMap((line) =>
    pathsIn(line).map((path) => ({ path, isFolder: MAKES_FOLDER.test(line) })),
  );
  return {
    // Some name the address on another line, or not at all.
    ports: some(
      named.length > 0 || refusals.length === 0 || !guesses
        ? named
        : [...lines, command].flatMap(portsIn),
    ),
    unwritable: some(unwritable),
    sockets: some(saying(CONNECTS).flatMap(pathsIn)),
    unreadable: some(saying(UNREADABLE).flatMap(pathsIn)),
    refusedByProxy: guesses && saying(PROXY).length > 0,
    nests: saying(NESTS).length > 0,
  };
}
