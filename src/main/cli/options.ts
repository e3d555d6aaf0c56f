import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { type Budget, budgetIn } from '../../shared/agent/usage';

const teamOption = new Option('--team <name>', 'the team').makeOptionMandatory();

/** Made whole before the action, once it is known which machine it is on. */
export const repoOption = new Option('--repo <dir>', 'the repository').default(
  '.',
  'the current folder',
);

export function wholeNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 3.');
}

export function upTo(most: number): (text: string) => number {
  return (text) => {
    const number = wholeNumber(text);
    if (number <= most) return number;
    throw new InvalidArgumentError(`Give at most ${most}.`);
  };
}

export function filled(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It cannot be empty.');
}

export function dollars(text: string): Budget {
  const budget = budgetIn(text);
  if (budget !== undefined) return budget;
  throw new InvalidArgumentError('Give an amount in US dollars, such as 5 or 2.50, or none.');
}

/** Takes `#3` too, since that is how tasks are shown. */
export function taskId(text: string): string {
  return text.trim().replace(/^#/, '');
}

/** A list such as `1,2`. The option may also be repeated. */
export function taskIds(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), ...text.split(',').map(taskId).filter(Boolean)];
}

/** A command that takes `--team`. */
export function commandInTeam(
  parent: Command,
  name: string,
  description: string,
): Command<[], { team: string }> {
  return parent.command(name).description(description).addOption(teamOption);
}

/** A command that takes `--repo`. */
export function commandInRepo(
  parent: Command,
  name: string,
  description: string,
): Command<[], { repo: string }> {
  return parent.command(name).description(description).addOption(repoOption);
}

/** A command whose first argument is a team. */
export function commandOnTeam(
  parent: Command,
  name: string,
  description: string,
): Command<[string]> {
  return parent.command(name).description(description).argument('<team>', 'the team');
}
