import { domainRules, ruleForDomain, type Rules } from '../../../project/rules/rules';
import type { Project } from '../../../project/settings';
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
    const isAllowed = isUsers || ruleForDomain(rules.allow, domain) !== undefined;
    if (isAllowed && !ruleForDomain(rules.ask, domain)) return true;
    const also = (REGISTRIES.find((names) => names.includes(domain)) ?? []).filter(
      (name) => name !== domain && !ruleForDomain(rules.deny, name),
    );
    return answers.get(domain) ?? askOnce(domain, { ...asker, also });
  };
}

const ruleFor = (domain: string): string => `WebFetch(domain:${domain})`;

/** A team's `domainGate`. It remembers its refusals, so that a failure can be put down to one. */
export class DomainAccess {
  readonly #gate: ReturnType<typeof domainGate>;
  readonly #refused = new Map<string, { at: number; byRule: boolean }>();
  readonly #allowing: () => string[];
  #allowsAny = false;

  constructor(
    private readonly project: Pick<Project, 'rules' | 'restrictions'>,
    ask: AskDomain,
    granted: () => { domains: string[]; rules: string[] },
  ) {
    const { rules, restrictions } = project;
    this.#allowing = (): string[] => {
      if (restrictions.onlyDomains) return restrictions.onlyDomains.map(ruleFor);
      const { domains, rules: always } = granted();
      return [...rules.allow, ...always, ...(this.#allowsAny ? ['*'] : domains).map(ruleFor)];
    };
    this.#gate = domainGate({
      rules: () => ({ ...rules, allow: this.#allowing() }),
      ask: restrictions.strictDomains ? () => Promise.resolve(false) : ask,
    });
  }

  /** The patterns that rules and grants allow. */
  get allowed(): string[] {
    return domainRules(this.#allowing()).map(({ domain }) => domain);
  }

  async mayReach(domain: string, asker?: Asker, isUsers?: boolean): Promise<boolean> {
    const { rules, restrictions } = this.project;
    if (await this.#gate(domain, asker, isUsers && !restrictions.strictDomains)) return true;
    const byRule = (restrictions.onlyDomains ?? ruleForDomain(rules.deny, domain)) !== undefined;
    this.#refused.set(domain, { at: performance.now(), byRule });
    return false;
  }

  /** Deny rules and an organisation's limits hold all the same. */
  withAny<T>(act: () => Promise<T>): Promise<T> {
    this.#allowsAny = !this.project.restrictions.strictDomains;
    return act().finally(() => (this.#allowsAny = false));
  }

  /** `start` is a time of `performance.now()`. */
  refusedSince(start: number): { domain: string; byRule: boolean }[] {
    return [...this.#refused].flatMap(([domain, { at, byRule }]) =>
      at >= start ? { domain, byRule } : [],
    );
  }
}
