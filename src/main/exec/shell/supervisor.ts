import { LIMITS } from '../../../shared/limits';

/**
 * The bash program that runs one member's commands. They must share a parent, as on Linux each
 * sandbox has its own loopback network, and a dev server must be reachable from the next command.
 *
 * A request is an id, a script and a log file, each ending in NUL. With no log the command runs in
 * the foreground; with no script the job of that id is stopped. Each job is a subshell in a process
 * group of its own, so `exit` or a time-out ends only that command. It lives as long as anything that
 * it started holds descriptor 9, so `jobs` lists exactly the groups that are safe to signal. When the
 * input closes, for whatever reason, all of them are ended. Should the supervisor be killed, a watcher
 * in each group ends that group: it waits on a pipe that only the supervisor holds open.
 *
 * A job whose log is full, at the limit or with the disk, is ended too.
 *
 * In such a subshell `kill %1` would signal the whole group, the command included, so `kill` is given
 * the process id instead.
 *
 * The end of a command is reported as NUL, `$kumiki_mark ID CODE CWD`, NUL. In the foreground the
 * report takes the same pipe as the output, and so comes after it.
 */
export const SUPERVISOR = String.raw`
set -m
exec 8>&1
mkfifo "$kumiki_state.alive" && exec 7<>"$kumiki_state.alive" 6<"$kumiki_state.alive" || exit
exec 2>/dev/null

kumiki_groups() {
  for group in $(jobs -rp); do
    if [ "$1" = all ] || [ "$1" = "$group" ]; then echo "-$group"; fi
  done
}

kumiki_end() {
  local groups=$(kumiki_groups "$1") tries=0
  [ -n "$groups" ] || return 0
  kill -TERM -- $groups
  while [ $((tries += 1)) -le 50 ] && [ -n "$(kumiki_groups "$1")" ]; do sleep 0.02; done
  kill -KILL -- $groups
}

kumiki_report() {
  local cwd=
  IFS= read -r -d '' cwd <"$kumiki_state.cwd"
  printf '\0%s %s %s %s\0' "$kumiki_mark" "$kumiki_id" "$1" "$cwd"
}

kumiki_kill() {
  local word count=$#
  for word; do
    case $word in %*) word=$(jobs -p "$word") || return ;; esac
    set -- "$@" "$word"
  done
  shift "$count"
  builtin kill "$@"
}

kumiki_save() {
  (trap '' XFSZ; ulimit -f ${LIMITS.jobOutputBytes / 1024}; exec cat) && return
  kumiki_report - >&8
  kill -KILL 0
}

kumiki_read() { IFS= read -r -d '' "$1"; }

trap 'kumiki_end all' EXIT
trap exit HUP TERM PIPE
while kumiki_read kumiki_id && kumiki_read kumiki_script && kumiki_read kumiki_log; do
  if [ -z "$kumiki_script" ]; then
    kumiki_end "$((kumiki_jobs[kumiki_id]))"
    kumiki_report -
    continue
  fi
  (
    set +m
    trap '' TERM
    exec 7>&-
    { read -r _ <&6; kill -KILL 0; } >/dev/null 8>&- &
    kumiki_watcher=$!
    disown
    exec 6<&-
    [ -z "$kumiki_log" ] || exec >"$kumiki_log"
    {
      (trap - TERM; kill() { kumiki_kill "$@"; }; eval "$kumiki_script") </dev/null 2>&1 9>&1 8>&-
      code=$?
      if [ -z "$kumiki_log" ]; then kumiki_report $code; else kumiki_report $code >&8; fi
    } | if [ -z "$kumiki_log" ]; then exec cat; else kumiki_save; fi
    kill -KILL $kumiki_watcher
  ) &
  kumiki_jobs[kumiki_id]=$!
done
`;
