import { whyNoDomain } from '../../../shared/project/sandbox';

export interface Rules {
  allow: string[];
  ask: string[];
  deny: string[];
}

interface Rule {
  /** As the user wrote it. */
  text: string;
  tool: string;
  /** Absent when the rule covers every use of the tool. */
  specifier?: string;
}

/** The rule that covers a tool beside the one of its own name. */
const FAMILIES = new Map([
  ['write', 'Edit'],
  ['multiedit', 'Edit'],
  ['glob', 'Read'],
  ['grep', 'Read'],
]);

export function parseRule(text: string): Rule | undefined {
  // With a no-break space from a web page, a deny rule would look right and match nothing.
  const typed = text.replaceAll('\u00a0', ' ').trim();
  const [, tool, inside = ''] = /^([\w*.-]+) *(?:\((.*)\))?$/s.exec(typed) ?? [];
  if (tool === undefined) return undefined;
  const specifier = inside.endsWith('\\ ') ? inside.trimStart() : inside.trim();
  return { text, tool, specifier: specifier === '*' || specifier === '' ? undefined : specifier };
}

/** `*` stands for any text. It never backtracks, whatever a repository puts in a rule. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - at >= last.length && text.endsWith(last);
}

/** `WebFetch` is `web_fetch`. */
const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** Whether a name in a rule or a role, such as `Bash` or `mcp__docs`, stands for this tool. */
export function namesTool(name: string, tool: string): boolean {
  if (!tool.startsWith('mcp__')) return name === '*' || plain(name) === plain(tool);
  const isServer = name.split('__').length === 2;
  return matchesWildcard(name, tool) || (isServer && tool.startsWith(`${name}__`));
}

/** The rule that covers every use of a tool. */
export function ruleForTool(rules: string[], tool: string): string | undefined {
  return rules.find((text) => {
    const rule = parseRule(text);
    if (!rule || rule.specifier !== undefined) return false;
    return namesTool(rule.tool, tool) || namesTool(rule.tool, FAMILIES.get(tool) ?? tool);
  });
}

/** The rules of the form `Tool(specifier)` for one tool. */
export function specificRules(rules: string[], tool: string): Required<Rule>[] {
  return rules.flatMap((text) => {
    const rule = parseRule(text);
    if (rule?.specifier === undefined || !namesTool(rule.tool, tool)) return [];
    return [{ ...rule, specifier: rule.specifier }];
  });
}

/** A warning for each rule like `Write(dist/**)`: only its family's name takes a pattern. */
export function idleRules(rules: string[]): string[] {
  const domains = specificRules(rules, 'WebFetch').flatMap(({ text, specifier }) => {
    const why = specifier.startsWith('domain:') && whyNoDomain(specifier.slice(7).trim());
    return why ? `The rule ${text} protects nothing: ${why}.` : [];
  });
  return [...FAMILIES]
    .flatMap(([tool, family]) =>
      specificRules(rules, tool).flatMap(({ text, specifier }) => {
        if (specificRules(rules, family).some((rule) => rule.specifier === specifier)) return [];
        return `The rule ${text} protects nothing: use ${family}(${specifier}).`;
      }),
    )
    .concat(domains);
}

/** `ls *` and `ls:*` match `ls` and `ls -l`, but not `lsof`. */
export function matchesCommand(specifier: string, command: string): boolean {
  const pattern = specifier.replace(/ ?:\*$/, ' *');
  if (matchesWildcard(pattern, command)) return true;
  return pattern.endsWith(' *') && matchesWildcard(pattern.slice(0, -2), command);
}

/** The `WebFetch(domain:…)` rules, each with its pattern. */
export function domainRules(rules: string[]): { text: string; domain: string }[] {
  return specificRules(rules, 'WebFetch').map(({ text, specifier }) => ({
    text,
    domain: specifier
      .replace(/^domain:/, '')
      .trim()
      .toLowerCase(),
  }));
}

export function ruleForDomain(rules: string[], domain: string): string | undefined {
  return domainRules(rules).find((rule) => matchesWildcard(rule.domain, domain))?.text;
}
