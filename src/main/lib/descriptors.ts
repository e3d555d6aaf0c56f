/**
 * The program and arguments that run `words` with no descriptor above `last`. On Linux a child gets
 * all that Chromium has open, such as the page's storage and the channels to its processes, and a
 * sandbox does not take away what is open. Node has no option for this; on macOS it closes them.
 */
export function withoutInherited(words: string[], last = 2): [string, string[]] {
  const [program = '', ...args] = words;
  if (process.platform !== 'linux') return [program, args];
  const script = `for kumiki_fd in /proc/self/fd/*; do
  kumiki_fd=\${kumiki_fd##*/}
  [ "$kumiki_fd" -le ${last} ] || exec {kumiki_fd}>&-
done
export -n SHELLOPTS
exec "$@"`;
  // With `-p` it takes no start-up file or option from the environment. It passes none of its own on.
  return ['bash', ['--norc', '-p', '-c', script, 'bash', ...words]];
}
