import type { Command } from '@commander-js/extra-typings';
import type { Cli } from '../cli';
import { color, table } from '../text';

export function doctorCommand(program: Command, cli: Cli): void {
  program
    .command('doctor')
    .description('check git, the key, the model, the sandbox, the store and the engines')
    .action(async () => {
      const checks = await cli.call('app.doctor', { repo: cli.path('.') });
      cli.print(checks, (shown) =>
        table(
          shown.flatMap(({ name, ok, absent, detail, fix }) => [
            [
              absent ? color.dim('none') : ok ? color.green('ok') : color.red('problem'),
              name,
              detail,
            ],
            ...(fix === undefined ? [] : [['', '', `Fix: ${fix}`]]),
          ]),
        ),
      );
      const failed = checks.filter((check) => !check.ok).map((check) => check.name);
      if (failed.length > 0) cli.fail(`These need a fix: ${failed.join(', ')}.`);
    });
}
