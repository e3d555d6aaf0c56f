import { domainRules, ruleForDomain } from '../../../project/rules/rules';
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

const ruleFor = (domain: string): string => `WebFetch(domain:${domain})`;

/** In the one spelling that rules use: lower case, Punycode, a dotted IPv4 address. */
function domainOf(host: string): string {
  const { hostname } = new URL(`http://${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}`);
  return hostname.replace(/\.$/, '');
}

/**
 * Decides which hosts a team's sandboxed commands reach. The user's yes holds for the run. Refusals
 * are remembered, so that a failure can be put down to one.
 */
export class DomainAccess {
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #refused = new Map<string, { at: number; byRule: boolean }>();
  #allowsAny = false;

  constructor(
    private readonly project: Pick<Project, 'rules' | 'restrictions'>,
    private readonly ask: AskDomain,
    private readonly granted: () => { domains: string[]; rules: string[] },
  ) {}

  /** The patterns that rules and grants allow. */
  get allowed(): string[] {
    return domainRules(this.#allowRules()).map(({ domain }) => domain);
  }

  /** `isUsers` is for a registry that the user's own settings log in to, which needs no yes. */
  async mayReach(host: string, asker?: Asker, isUsers = false): Promise<boolean> {
    const domain = domainOf(host);
    if (await this.#decide(domain, asker, isUsers)) return true;
    const { rules, restrictions } = this.project;
    const byRule = (restrictions.onlyDomains ?? ruleForDomain(rules.deny, domain)) !== undefined;
    this.#refused.set(host, { at: performance.now(), byRule });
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

  #allowRules(): string[] {
    const { rules, restrictions } = this.project;
    if (restrictions.onlyDomains) return restrictions.onlyDomains.map(ruleFor);
    const { domains, rules: always } = this.granted();
    return [...rules.allow, ...always, ...(this.#allowsAny ? ['*'] : domains).map(ruleFor)];
  }

  async #decide(domain: string, asker: Asker | undefined, isUsers: boolean): Promise<boolean> {
    const { rules, restrictions } = this.project;
    if (ruleForDomain(rules.deny, domain)) return false;
    const isAllowed =
      (isUsers && !restrictions.strictDomains) ||
      ruleForDomain(this.#allowRules(), domain) !== undefined;
    if (isAllowed && !ruleForDomain(rules.ask, domain)) return true;
    if (restrictions.strictDomains) return false;
    return this.#answers.get(domain) ?? this.#askOnce(domain, asker);
  }

  #askOnce(domain: string, asker?: Asker): Promise<boolean> {
    const also = (REGISTRIES.find((names) => names.includes(domain)) ?? []).filter(
      (name) => name !== domain && !ruleForDomain(this.project.rules.deny, name),
    );
    const covered = [domain, ...also];
    const forget = (): void => covered.forEach((one) => this.#answers.delete(one));
    const answer = this.ask(domain, { ...asker, also }).catch(() => false);
    for (const one of covered) this.#answers.set(one, answer);
    void answer.then((allowed) => allowed || setTimeout(forget, REFUSAL_MS).unref());
    return answer;
  }
}
