import { type Command, Option } from '@commander-js/extra-typings';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import type { LogEntry, LogPage } from '../../../shared/agent/log';
import { EVERYONE } from '../../../shared/names';
import type { Cli } from '../cli';
import { commandInTeam, wholeNumber } from '../options';
import { showLog } from '../show/log';
import { printable } from '../text';
import { attachOption, attachTo } from '../attach';

/** The last entries of a log, given its last page. */
async function readBack(
  cli: Cli,
  log: { team: string; member: string },
  { entries, before }: LogPage,
  last: number,
): Promise<LogEntry[]> {
  const pages = [entries];
  for (let count = entries.length; before !== null && count < last;) {
    const page = await cli.call('log.read', { ...log, before });
    pages.push(page.entries);
    count += page.entries.length;
    before = page.before;
  }
  return pages.reverse().flat().slice(-last);
}

export function mailCommands(program: Command, cli: Cli): void {
  commandInTeam(program, 'send', 'send a message to a member')
    .argument('<to>', `a member's name, or "${EVERYONE}" for all`)
    .argument('<text>', 'the message')
    .addOption(attachOption)
    .action(async (to, words, { team, attach }) => {
      const text = await attachTo(cli, words, { team, attach });
      const sent = await cli.call('message.send', { team, to, text });
      const names = printable(sent.map((mail) => mail.to).join(', '));
      const when = (await cli.isRunning(team)) ? '' : ' It waits, as the team is not running.';
      cli.print(to === EVERYONE ? sent : (sent[0] ?? sent), () => `Queued for ${names}.${when}`);
    });

  commandInTeam(program, 'log', "print a member's chat log")
    .argument('<name>', 'the member, such as team-lead')
    .option('--last <n>', 'only the last entries', wholeNumber)
    .addOption(new Option('--follow', 'keep printing new entries').conflicts('json'))
    .action(async (member, { team, last, follow }) => {
      const log = { team, member };
      const live =
        follow && isatty(1) && process.env.TERM !== 'dumb'
          ? new (await import('../show/live')).LiveReply()
          : undefined;
      const write = (entries: LogEntry[]): void =>
        cli.print(entries, (shown) => showLog(printable(member), shown));
      const print = (entries: LogEntry[]): void =>
        live ? live.below(entries, () => write(entries)) : write(entries);
      if (!follow) {
        print(await readBack(cli, log, await cli.call('log.read', log), last ?? Infinity));
        return;
      }

      // New entries wait until the earlier ones are out.
      let waiting: LogEntry[] | undefined = [];
      await cli.on((event) => {
        if (event.type === 'delta') live?.see(event.delta);
        if (event.type !== 'log') return;
        if (waiting) waiting.push(...event.entries);
        else print(event.entries);
      });
      const page = await cli.call('log.watch', log);
      const earlier = await readBack(cli, log, page, last ?? page.entries.length);
      print([...earlier, ...waiting]);
      waiting = undefined;
      cli.follows = true;
      const left = Promise.race([once(process, 'SIGINT'), once(process.stdout, 'error')]);
      if (live) await cli.call('stream.watch', log);
      await cli.until(left);
    });
}
