import { KumikiError } from '../../../../shared/errors';
import { type CheckResult, failureOf } from '../../../../shared/task';

const MOST_CHARACTERS = 160;

/** How tools mark what went wrong, the most telling first. */
const MARKS = [
  /^(Setup|The check) timed out after /,
  // A failed test, in TAP, Node, Vitest, Jest, pytest, unittest, Go and Cargo.
  /^(not ok\b|[✖✗✕×●] (?!Console$)|(--- )?FAIL(ED)?:? \S|test .* FAILED$)/,
  // A compiler's or a linter's error, an exception or a panic. npm only says that its script failed.
  /^(?!npm |[✓✔] |ok |# )(.*\b(\w*Error|\w*Exception|error|panic|fatal)(\[\w+\]| TS\d+)?:|\d+:\d+ +error )/,
];

/** The line of a failed command's output that best says why; failing that, its last. */
export function causeIn(output: string): string | undefined {
  const lines = output.split(/[\r\n]/).flatMap((line) => line.trim().slice(0, 1000) || []);
  const marked = MARKS.flatMap((mark) => lines.find((line) => mark.test(line)) ?? []);
  const cause = marked[0] ?? lines.findLast((line) => !line.startsWith('npm ')) ?? lines[0];
  if (cause === undefined || Array.from(cause).length <= MOST_CHARACTERS) return cause;
  return `${Array.from(cause).slice(0, MOST_CHARACTERS).join('')}…`;
}

/** Its message is for whoever must fix the work, and its summary for the task's history. */
export class CheckFailed extends KumikiError {
  readonly summary: string;

  constructor(check: CheckResult, message: string) {
    super('refused', message);
    const [failure] = failureOf(check).split('\n');
    this.summary = `${failure} (${causeIn(check.output) ?? 'it printed nothing'})`;
  }
}
