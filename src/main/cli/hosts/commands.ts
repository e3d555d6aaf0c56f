import { type Command, Option } from '@commander-js/extra-typings';
import type { Cli } from '../cli';

/** These act on this machine's own list and server, so they take no `--host`. */
export function hostCommands(program: Command, cli: Cli): void {
  const manage = (): Promise<typeof import('./manage')> => import('./manage');
  const group = program
    .command('host')
    .description('add, see and stop the other machines that run teams')
    .hook('preAction', () => cli.requireUser());
  const onHost = (name: string, description: string): Command<[string]> =>
    group.command(name).description(description).argument('<name>', 'the host');

  onHost('add', 'add a host, by default one that "ssh NAME" reaches')
    .option('--via <command>', 'what runs a command there, such as "docker exec -i box"')
    .option('--install', 'install this version of Kumiki there')
    .action(async (name, { via, install }) =>
      (await manage()).add(cli, { name, via }, { installs: install }),
    );
  group
    .command('list')
    .description('list the hosts, and the teams that each is running')
    .action(async () => (await manage()).list(cli));
  onHost('install', 'install this version of Kumiki there; its teams then go on').action(
    async (name) => (await manage()).installThisVersion(cli, name),
  );
  onHost('key', 'give a host an API key, typed or from standard input')
    .option('--token', "it is a gateway's token")
    .option('--forget', 'take it back')
    .action(async (name, options) => (await manage()).setKey(cli, name, options));
  onHost('stop', "stop a host's teams, and Kumiki there").action(async (name) =>
    (await manage()).stop(cli, name),
  );
  onHost('remove', 'take a host off the list; its teams go on').action(async (name) =>
    (await manage()).remove(cli, name),
  );

  program
    .command('serve')
    .description('run teams with no window, for clients on other machines')
    .addOption(
      new Option('--stdio', 'join the running one, starting it if need be').conflicts('json'),
    )
    .addOption(new Option('--stop', 'stop the running one, and its teams').conflicts('stdio'))
    .addOption(new Option('--no-start').hideHelp())
    .addOption(new Option('--detached').hideHelp())
    .addOption(new Option('--resume-later', 'with --stop: the teams go on when it next starts'))
    .action(async (options) => {
      cli.requireUser();
      const server = await import('./serve');
      if (options.stdio) return server.joinStdio(options);
      return options.stop ? server.stop(cli, options) : server.serve(cli, options);
    });
}
