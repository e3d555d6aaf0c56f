/** The shell that stands in for a filter's or a merge driver's command. drivers.ts sets its variables. */
import { quote } from '../../lib/quote';

export interface Driver {
  /** Such as `filter.strip.clean`. */
  key: string;
  command: string;
}

const INSTALLED = /^filter\.(lfs\.|annex\.|git-crypt)/;
/** It keeps its scripts in the git folder, and salts with the file that `%f` names. */
const TRANSCRYPT = /git rev-parse --git-(common-)?dir.*\/(crypt\/(clean|smudge)|transcrypt)\b/;
const LFS_DOWNLOADER = /^filter\.lfs\.(smudge|process)$/;
const KEEPS_OURS = /^\s*((\/usr)?(\/bin\/)?true|:|exit( 0)?)\s*$/;

/** git would take a filter's failure as leave to store the file unfiltered. */
const STOP_GIT = 'kill $PPID; exit 1';

/** A shell that reads a name with one of these a second time, or inside other quotes, runs part of it. */
const SHELL_SIGNS = '$`;&|<>\n';
/** With no quotes left around it, the words of a name are also taken for options or a command. */
const WITH_BLANKS = `${SHELL_SIGNS} \t`;

const ENTER_CHECKOUT = `export KUMIKI_DRIVER_TREE="$PWD" PATH="$KUMIKI_DRIVER_PATH"
cd "$KUMIKI_DRIVER_CWD" || { ${STOP_GIT}; }`;

/** A merge driver's names are only for show and for their endings, so they can lose those signs. */
const harmless = (name: string): string =>
  `"$(printf %%s ${name} | LC_ALL=C tr ${quote(WITH_BLANKS)} '[_*]')"`;

/** Some drivers, such as npm's and transcrypt's, write the file that `%P` names. */
const MAKE_SCRATCH = `KUMIKI_DRIVER_SCRATCH=$(mktemp -d) || { ${STOP_GIT}; }
trap 'rm -rf "$KUMIKI_DRIVER_SCRATCH"' EXIT
export KUMIKI_DRIVER_P="$KUMIKI_DRIVER_SCRATCH"/${harmless('%P')}
mkdir -p "$(dirname "$KUMIKI_DRIVER_P")"`;

/** Like `%P`, these can hold a file's name. git before 2.44 leaves them as they are. */
const LABELS = ['S', 'X', 'Y'];

/**
 * Git LFS would call any server that an agent names in `.lfsconfig`, which it looks for in these
 * three places. With no address it still has its local files, and shows these words for the rest.
 */
const KEEP_LFS_SERVER = `wanted=$({ cat .lfsconfig || git cat-file blob :.lfsconfig || git cat-file blob HEAD:.lfsconfig; } 2>/dev/null)
[ -z "$wanted" ] || [ "$wanted" = "$(cat "$KUMIKI_DRIVER_CWD\${PWD#"$KUMIKI_DRIVER_WORKTREE"}/.lfsconfig" 2>/dev/null)" ] ||
GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS 'lfs.url=.lfsconfig-differs-from-your-checkout'"`;

/** Such a filter runs no file of the tree, and needs the worktree that it filters. */
export function isInstalledFilter({ key, command }: Driver): boolean {
  return INSTALLED.test(key) || (key.startsWith('filter.') && TRANSCRYPT.test(command));
}

export function confinedCommand(driver: Driver): string {
  const { key, command } = driver;
  if (key.startsWith('merge.')) return confinedMerge(command);
  const signs = unsafeSigns(command);
  if (!signs) return confinedFilter(driver);
  const advice = `${key} could run a file's name as a command: in that git setting, put %f outside any quotes, eval or sh -c.`;
  return `case %f in *[${quote(signs)}]*) ${refuse(advice)};; esac\n${confinedFilter(driver)}`;
}

/** git puts `%f` in single quotes, which hold only where it is a plain word that is read once. */
function unsafeSigns(command: string): string | undefined {
  const text = command.replaceAll('%%', '');
  if (!text.includes('%f')) return undefined;
  const parts = text.match(/\\.|'[^']*'|"(\\.|[^"\\])*"|`[^`]*`|\s#.*/g) ?? [];
  const around = parts.filter((part) => part.includes('%f'));
  if (/\beval\b/.test(text) || around.some((part) => part.startsWith("'"))) return WITH_BLANKS;
  return around.length > 0 || /sh\s+-\w*c\b/.test(text) ? SHELL_SIGNS : undefined;
}

const refuse = (advice: string): string =>
  `echo ${quote(advice.replaceAll('%', '%%'))} >&2; ${STOP_GIT}`;

function confinedFilter(driver: Driver): string {
  const { key, command } = driver;
  if (LFS_DOWNLOADER.test(key)) return `${KEEP_LFS_SERVER}\n${command}`;
  if (isInstalledFilter(driver)) return command;
  if (!key.endsWith('.clean') || !command.includes('%f')) return `${ENTER_CHECKOUT}\n${command}`;
  // One that opens the named file would give the user's version of it in place of the agent's.
  const advice = `${key} must read the file from its standard input, and not open it by name: change that git setting.`;
  return `${ENTER_CHECKOUT}\n( ${command}\n); status=$?
[ -z "$(od -N1 -An)" ] || { ${refuse(advice)}; }
exit $status`;
}

/** The three versions are temporary files where git runs. Its own output must stay readable. */
function confinedMerge(command: string): string {
  if (KEEPS_OURS.test(command)) return command;
  // With no file to answer in, one such as `bundle install` rewrites the files where it starts.
  if (!command.includes('%A')) return 'git merge-file --marker-size=%L %A %O %B; exit 1';
  const located = command.replace(/%%|(['"]?)%([OABPSXY])\1/g, (all, _, letter?: string) => {
    if (!letter) return all;
    // git quotes a name, but inside the user's own quotes the shell would run a `$(…)` in it.
    return 'OAB'.includes(letter)
      ? `"$KUMIKI_DRIVER_TREE"/%${letter}`
      : `"$KUMIKI_DRIVER_${letter}"`;
  });
  const labels = LABELS.filter((letter) => command.includes(`%${letter}`)).map(
    (letter) => `export KUMIKI_DRIVER_${letter}=${harmless(`%${letter}`)}`,
  );
  const scratch = command.includes('%P') ? [MAKE_SCRATCH] : [];
  return [ENTER_CHECKOUT, ...labels, ...scratch, `( ${located}\n) >&2`].join('\n');
}
