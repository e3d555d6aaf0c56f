import type { Command } from '@commander-js/extra-typings';
import { itemsOf, type Remembered } from '../../../shared/project/remembered';
import type { Cli } from '../cli';
import { commandInRepo } from '../options';
import { confirm } from '../prompt';
import { color, indent, lines, oneLine } from '../text';
import { offerTrust } from '../trust';

function showRemembered(all: Remembered[]): string {
  const show = (kept: Remembered): string =>
    lines(color.bold(kept.repo), ...itemsOf(kept).map(({ text }) => indent(oneLine(text))));
  return all.map(show).join('\n\n') || 'Nothing is kept for any repository.';
}

export function repoCommands(program: Command, cli: Cli): void {
  const group = program
    .command('repo')
    .description('see what is kept for repositories, or trust one');

  group
    .command('list')
    .description('list the setup, check and grants that are kept for each repository')
    .action(async () => cli.print(await cli.call('repo.remembered', {}), showRemembered));

  commandInRepo(group, 'forget', 'forget what is kept for a repository')
    .argument('[item]', 'only this, as a line of repo list')
    .action(async (item, { repo }) => {
      await cli.call('repo.forget', { repo, item });
      cli.print({ repo, item }, (shown) => `Forgot ${shown.item ?? `all about ${shown.repo}`}.`);
    });

  commandInRepo(
    group,
    'trust',
    "show a repository's settings and trust them, also for teams that are running",
  ).action(async ({ repo }) => {
    const agrees = async (): Promise<boolean> => !cli.interactive || confirm('Trust them?');
    const trusted = await offerTrust(cli, repo, agrees);
    cli.print({ repo, trusted }, () => (trusted ? 'Trusted.' : 'Not trusted.'));
  });
}
