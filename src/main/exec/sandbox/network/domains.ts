import { matchesDomain, ruleForDomain, type Rules } from '../../../permissions/rules';
import type { Asker } from './askers';

/** Long enough that a command's own retries don't ask again. */
const REFUSAL_MS = 120_000;

/** Registries that one install reaches under several names. They make one question. */
const REGISTRIES = [
  ['registry.npmjs.org', 'registry.yarnpkg.com'],
  ['pypi.org', 'files.pythonhosted.org'],
  ['index.crates.io', 'static.crates.io'],
  ['proxy.golang.org', 'sum.golang.org'],
  ['rubygems.org', 'index.rubygems.org'],
];

export interface DomainQuestion extends Partial<Asker> {
  /** What else a yes allows. */
  also: string[];
}

export type AskDomain = (domain: string, question: DomainQuestion) => Promise<boolean>;

interface DomainOptions {
  allowedDomains: string[];
  rules: () => Rules;
  ask: AskDomain;
}

/**
 * Decides which hosts a team's sandboxed commands reach. The user's yes holds for the run.
 * `isUsers` is for a registry that the user's own settings log in to, which needs no yes.
 */
export function domainGate(
  options: DomainOptions,
): (host: string, asker?: Asker, isUsers?: boolean) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();

  const askOnce = (domain: string, question: DomainQuestion): Promise<boolean> => {
    const covered = [domain, ...question.also];
    const forget = (): void => covered.forEach((one) => answers.delete(one));
    const answer = options.ask(domain, question).catch(() => false);
    for (const one of covered) answers.set(one, answer);
    void answer.then((allowed) => allowed || setTimeout(forget, REFUSAL_MS).unref());
    return answer;
  };

  return async (host, asker, isUsers = false) => {
    // In the one spelling that rules use: lower case, Punycode, a dotted IPv4 address.
    const { hostname } = new URL(`http://${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}`);
    const domain = hostname.replace(/\.$/, '');
    const rules = options.rules();
    if (ruleForDomain(rules.deny, domain)) return false;
    const isAllowed =
      isUsers ||
      ruleForDomain(rules.allow, domain) !== undefined ||
      options.allowedDomains.some((pattern) => matchesDomain(pattern, domain));
    if (isAllowed && !ruleForDomain(rules.ask, domain)) return true;
    const also = (REGISTRIES.find((names) => names.includes(domain)) ?? []).filter(
      (name) => name !== domain && !ruleForDomain(rules.deny, name),
    );
    return answers.get(domain) ?? askOnce(domain, { ...asker, also });
  };
}
