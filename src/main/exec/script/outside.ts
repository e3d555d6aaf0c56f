/** Which commands the rules of `sandbox.outside` let out of the sandbox. */
import { parse } from 'unbash';
import { exactRule, isAllowedBy, textOf } from './command-rules';
import { type Part, parseScript, type Script } from './script';

/** These leave something in the shell that a later command may need. */
const STATEFUL =
  /^(\.|source|export|set|shopt|unset|declare|typeset|readonly|read|eval|exec|exit|trap|alias|umask|ulimit|pushd|popd|cd|wait)$/;

const programOf = ({ words }: Part): string | undefined => words[0]?.value;

const isLiteral = ({ words, assignments }: Part): boolean =>
  words.every(({ kind }) => kind === 'literal') && !/[$`]/.test(assignments.join(''));

const isCd = (part: Part): boolean =>
  programOf(part) === 'cd' && part.assignments.length === 0 && isLiteral(part);

/** Its text shows all that it runs, and the shell itself opens no file for it. */
function isPlain({ parts, reads, writes, unclear, intricate }: Script): boolean {
  return !unclear && !intricate && reads.length + writes.length === 0 && parts.every(isLiteral);
}

/** A wrapper such as `timeout 5` adds nothing of its own, and neither does `cd`. */
const programsIn = ({ parts }: Script): Part[] =>
  parts.filter((part) => !part.transparent && !isCd(part));

function matches(rules: string[], part: Part): boolean {
  return isAllowedBy(
    rules.map((rule) => `Bash(${rule})`),
    part,
  );
}

/** Every program on the line matches a rule, so nothing else gets out with them. */
export function runsOutside(command: string, rules: string[]): boolean {
  if (rules.length === 0) return false;
  const script = parseScript(command);
  const programs = programsIn(script);
  return isPlain(script) && programs.length > 0 && programs.every((part) => matches(rules, part));
}

/** A command on this line that a rule would let out, if it stood alone. */
export function heldBack(command: string, rules: string[]): string | undefined {
  if (rules.length === 0) return undefined;
  const part = programsIn(parseScript(command)).find((one) => matches(rules, one));
  return part && textOf(part);
}

/**
 * Rules without a wildcard for the programs that `culprit` picks, or else for the line's only
 * program. Empty if there are none that say exactly what would run.
 */
export function exactOutsideRules(command: string, culprit?: RegExp): string[] {
  const script = parseScript(command);
  const programs = programsIn(script);
  const picked = programs.filter((part) => culprit?.test(programOf(part) ?? ''));
  const parts = picked.length > 0 ? picked : programs.length === 1 ? programs : [];
  if (script.unclear || !parts.every((part) => exactRule(part))) return [];
  return [...new Set(parts.map(textOf))];
}

export interface ScriptStep {
  command: string;
  outside: boolean;
  /** What joins it to the step before. */
  after: ';' | '&&' | '||';
  /** It only changes the directory, for the steps that follow. */
  isCd: boolean;
}

/**
 * Setup and the check are one line each, such as `docker compose up -d && npm test`. Where only some
 * of a list's commands may run outside, each is a step in a shell of its own. A line whose commands
 * depend on sharing a shell stays whole, and in the sandbox.
 */
export function stepsOf(command: string, rules: string[]): ScriptStep[] {
  const outside = runsOutside(command, rules);
  const whole: ScriptStep[] = [{ command, outside, after: ';', isCd: false }];
  if (outside || !heldBack(command, rules)) return whole;
  const { unclear, intricate } = parseScript(command);
  if (unclear || intricate || /\$\{?[?!_]|<</.test(command)) return whole;

  const steps: ScriptStep[] = [];
  for (const { command: list, background } of parse(command).commands) {
    if (background) return whole;
    const { commands, operators } =
      list.type === 'AndOr' ? list : { commands: [list], operators: [] };
    for (const [at, { pos, end, type }] of commands.entries()) {
      const text = command.slice(pos, end);
      const script = parseScript(text);
      const onlyCd = type === 'Command' && isPlain(script) && script.parts.every(isCd);
      const leavesState = script.parts.some((part) => STATEFUL.test(programOf(part) ?? 'set'));
      if (leavesState && !onlyCd && type !== 'Subshell') return whole;
      const after = operators[at - 1] ?? ';';
      steps.push({ command: text, outside: runsOutside(text, rules), after, isCd: onlyCd });
    }
  }
  return steps.some((step) => step.outside) ? steps : whole;
}
