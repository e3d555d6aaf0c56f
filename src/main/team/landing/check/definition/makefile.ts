interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

const ASSIGNMENT = /^(?:export\s+|override\s+)?([\w.-]+)\s*(?::{0,2}|[?+])=\s*(.*)/;
const MAX_EXPANSIONS = 4;

const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);
const linesOf = (text: string): string[] => text.replace(/\\\r?\n/g, ' ').split(/\r?\n/);

export function includesOf(makefile: string): string[] {
  return linesOf(makefile).flatMap((line) => wordsOf(/^[-s]?include\s(.*)/.exec(line)?.[1] ?? ''));
}

/** The commands that making `goals` runs, as far as the text shows. With no goal, the first rule's. */
export function recipesFor(makefile: string, goals: string[]): string[] {
  const rules = rulesOf(makefile);
  const named = goals.filter((goal) => rules.some(({ targets }) => targets.includes(goal)));
  const first = rules.find(({ targets }) => !targets[0]?.startsWith('.'));
  const wanted = new Set(named.length > 0 ? named : first?.targets);
  const recipes: string[] = [];
  for (const goal of wanted) {
    for (const rule of rules.filter(({ targets }) => targets.includes(goal))) {
      for (const name of rule.prerequisites) wanted.add(name);
      recipes.push(...rule.recipe);
    }
  }
  return recipes;
}

function rulesOf(makefile: string): Rule[] {
  const lines = linesOf(makefile);
  const variables = new Map([['MAKE', 'make']]);
  for (const line of lines) {
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name) variables.set(name, value);
  }
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$[({]([\w.-]+)[)}]/g, (whole, name: string) => {
      const value = variables.get(name);
      return value === undefined || depth >= MAX_EXPANSIONS ? whole : expand(value, depth + 1);
    });
  const commandOf = (line: string): string =>
    expand(line)
      .replace(/^[\s@+-]+/, '')
      .replaceAll('$$', '$');

  const rules: Rule[] = [];
  for (const line of lines) {
    if (line.startsWith('\t')) {
      rules.at(-1)?.recipe.push(commandOf(line));
    } else if (!ASSIGNMENT.test(line)) {
      const [, targets, needs = '', inline] = /^([^#:]+)::?([^;#]*)(?:;(.*))?/.exec(line) ?? [];
      if (targets === undefined) continue;
      rules.push({
        targets: wordsOf(expand(targets)),
        prerequisites: wordsOf(expand(needs)),
        recipe: inline ? [commandOf(inline)] : [],
      });
    }
  }
  return rules;
}
