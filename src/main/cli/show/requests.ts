import { commentLines } from '../../../shared/git/comments';
import { formatCost } from '../../../shared/format';
import { SYSTEM, USER } from '../../../shared/names';
import {
  copiesOfferedBy,
  grantOfferedBy,
  isGrantOffer,
  type Request,
  type RequestOf,
  requestTitle,
  WHAT_COPYING_DOES,
} from '../../../shared/request';
import { describeGrants, type SomeGrants } from '../../../shared/project/sandbox';
import { WHY_UNPRICED } from '../../../shared/agent/usage';
import { color, commandLine, indent, lines, oneLine } from '../text';
import { showInput } from './input';

function showGrant(lead: string, grant: SomeGrants | undefined): string | undefined {
  if (!grant) return undefined;
  return lines(
    `${lead} lets the team's commands:`,
    indent(lines(...describeGrants(grant))),
    grant.outside && "It then runs as you, and so does any of the team's code that it starts.",
  );
}

function showPermission({
  input,
  reason,
  rules,
  outside,
  grant,
}: RequestOf<'permission'>['payload']): string {
  return lines(
    showInput(input),
    color.dim(reason),
    rules.length > 0 && `"Always" adds to this team's rules: ${rules.join(', ')}`,
    showGrant(outside ? '"Always"' : 'Allowing', grant),
  );
}

function bodyOf(request: Request): string {
  switch (request.type) {
    case 'plan_approval':
      return request.payload.plan;
    case 'permission':
      return showPermission(request.payload);
    case 'question': {
      const { question, options = [] } = request.payload;
      return lines(question, ...options.map((option, index) => `  ${index + 1}. ${option}`));
    }
    case 'shutdown': {
      const { reason, name } = request.payload;
      return lines(reason, request.status === 'pending' && `Approving forces ${name} to stop.`);
    }
    case 'review': {
      const { note, base, commit, reasons = [], failure, findings } = request.payload;
      return lines(
        ...reasons,
        failure && indent(lines(`$ ${failure.command}`, failure.output)),
        ...commentLines(findings).map((finding) => indent(finding)),
        note,
        `See it with: git diff ${base.slice(0, 12)} ${commit.slice(0, 12)}`,
      );
    }
    case 'broken_check':
      return lines(
        `$ ${request.payload.command}`,
        request.payload.output,
        showGrant('Allowing', grantOfferedBy(request)),
        request.payload.copy &&
          `Your checkout has ${request.payload.copy.join(', ')}, which git ignores. ${WHAT_COPYING_DOES}`,
      );
    case 'budget':
      return request.payload.unpricedCalls
        ? WHY_UNPRICED
        : `${formatCost(request.payload.spent)} is spent so far.`;
    case 'account':
      return request.payload.problem;
  }
}

/** Who must answer, or how it ended. */
export function standingOf({ status, target, answer }: Request): string {
  if (status === 'pending') return `for ${target}`;
  if (answer?.by === SYSTEM) return 'withdrawn';
  return answer && answer.by !== USER ? `${status} by ${answer.by}` : status;
}

export function showRequest(request: Request): string {
  const title = color.bold(color.yellow(oneLine(requestTitle(request))));
  const feedback = request.answer?.feedback;
  const body = lines(
    request.escalation?.reason,
    bodyOf(request),
    feedback ? `→ ${feedback}` : false,
  );
  return lines(
    `${title} ${color.dim(`(${oneLine(`${request.id}, ${standingOf(request)}`)})`)}`,
    indent(body, color.dim('│ ')),
  );
}

function approvalFlags(request: Request): string {
  if (request.type === 'question') return ' --feedback ANSWER';
  if (request.type === 'budget' && !request.payload.unpricedCalls) return ' [--budget USD]';
  if (isGrantOffer(request)) return ' [--remember]';
  if (grantOfferedBy(request) ?? copiesOfferedBy(request)) {
    return request.type === 'permission' ? ' [--always] [--remember]' : ' [--accept] [--remember]';
  }
  return request.type === 'permission' && request.payload.rules.length > 0 ? ' [--always]' : '';
}

/** For when there is no terminal to answer at. */
export function howToAnswer(team: string, request: Request): string {
  const command = (verb: string): string =>
    commandLine('request', verb, request.id, '--team', team);
  return indent(
    lines(command('approve') + approvalFlags(request), `${command('reject')} [--feedback REASON]`),
  );
}
