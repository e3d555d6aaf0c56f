import { isDeepStrictEqual } from 'node:util';
import { parseDocument } from 'yaml';
import { type JsonObject, objectOf, parseManifest, SCRIPT_FIELDS } from './json-manifest';
import type { Reach } from './reach';

/**
 * The text of a changed file with its say over the check put back, and the rest, such as new
 * dependencies, kept. It is `after` itself if the check is untouched. A missing file is empty.
 */
type Restore = (before: string, after: string, reach: Reach) => string;

interface Config {
  path: RegExp;
  /** It counts only if the check names such a program. */
  program?: RegExp;
  restore: Restore;
}

const whole: Restore = (before) => before;

const matchesOf = (text: string, part: RegExp): string[] => text.match(part) ?? [];
const isSame = (a: string, b: string): boolean => a.replace(/\s+/g, '') === b.replace(/\s+/g, '');

/** For formats in which the order of these parts does not matter. */
function withParts(text: string, source: string, part: RegExp): string {
  return [text.replace(part, ''), ...matchesOf(source, part)].join('\n');
}

/** Only these parts of the file concern the check. */
const only =
  (part: RegExp): Restore =>
  (before, after) =>
    isSame(matchesOf(before, part).join(''), matchesOf(after, part).join(''))
      ? after
      : withParts(after, before, part);

/** All of the file may concern the check, but for these parts, which declare dependencies. */
const allBut =
  (part: RegExp): Restore =>
  (before, after) => {
    if (!before || isSame(before.replace(part, ''), after.replace(part, ''))) return after;
    const kept = matchesOf(after, part);
    const fits = kept.length === matchesOf(before, part).length;
    return fits ? before.replace(part, () => kept.shift() ?? '') : before;
  };

/** Sections of a TOML or INI file, by their names. */
const sections = (name: string): RegExp =>
  new RegExp(`^[ \\t]*\\[+(?:${name})[^\\n]*(?:\\n(?![ \\t]*\\[+[\\w"'][^,\\n]*$)[^\\n]*)*`, 'gm');

const cargo: Restore = (before, after, reach) => {
  if (!before) return after;
  const listed = (text: string, key: string): string[] =>
    matchesOf(new RegExp(`^${key}\\s*=\\s*\\[[^\\]]*\\]`, 'm').exec(text)?.[0] ?? '', /"[^"]*"/g);
  const losesMembers =
    listed(before, 'members').some((name) => !listed(after, 'members').includes(name)) ||
    listed(before, 'default-members').join() !== listed(after, 'default-members').join();
  const autotests = (text: string): string | undefined => /^autotests\s*=\s*(\w+)/m.exec(text)?.[1];
  return losesMembers || autotests(before) !== autotests(after)
    ? withParts(before, after, sections('[^\\]\\n]*dependencies'))
    : only(sections('test\\]|lib\\]|profile\\.test'))(before, after, reach);
};

/** A list of workspaces may grow, but none may leave it. */
function widened(before: unknown, after: unknown): unknown {
  if (!Array.isArray(before) || !Array.isArray(after)) return before ?? after;
  const [had, has]: [unknown[], unknown[]] = [before, after];
  const added = has.filter((one) => !had.includes(one));
  const included = added.filter((one) => !String(one).startsWith('!'));
  const onlyGrew = had.every((one) => has.includes(one)) && included.length === added.length;
  return onlyGrew ? has : [...had, ...included];
}

const pnpmWorkspace: Restore = (before, after) => {
  const [old, now] = [parseDocument(before), parseDocument(after)];
  if (old.errors.length + now.errors.length > 0) return before;
  const [had, has] = [objectOf(old.toJS()), objectOf(now.toJS())];
  const packages = widened(had.packages, has.packages);
  const restored = { ...has, packages, scriptShell: had.scriptShell };
  return isSameJson(restored, has) ? after : JSON.stringify(restored);
};

/** Fields that are undefined do not count. */
function isSameJson(a: JsonObject, b: JsonObject): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), b);
}

const manifest =
  (name: string, settings: string[]): Restore =>
  (before, after, { scripts }) => {
    if (!before) return after;
    const [had, has] = [parseManifest(before), parseManifest(after)];
    if (!had || !has) return before;
    const field = SCRIPT_FIELDS.get(name) ?? '';
    const [old, restoredScripts] = [objectOf(had[field]), { ...objectOf(has[field]) }];
    for (const script of scripts) {
      // `npm init` writes a test script that only fails.
      if (!(script in old) || JSON.stringify(old[script]).includes('no test specified')) continue;
      for (const hook of ['', 'pre', 'post']) restoredScripts[hook + script] = old[hook + script];
    }
    const restored = {
      ...has,
      ...Object.fromEntries(settings.map((key) => [key, had[key]])),
      workspaces: widened(had.workspaces, has.workspaces),
      [field]: Object.keys(restoredScripts).length > 0 ? restoredScripts : has[field],
    };
    return isSameJson(restored, has) ? after : JSON.stringify(restored, null, 2);
  };

/** A fixture is part of a test. These decide which tests run, and what counts as passing. */
const PYTEST_HOOKS = /^(collect_ignore|(async )?def pytest_).*(\n([ \t)\]].*|\r?$))*/gm;

const named = (pattern: string): RegExp => new RegExp(`(^|/)(${pattern})$`);

const CONFIGS: Config[] = [
  {
    path: named('package\\.json'),
    restore: manifest('package.json', [
      'jest',
      'mocha',
      'ava',
      'tap',
      'nyc',
      'c8',
      'wireit',
      'config',
    ]),
  },
  { path: named('deno\\.jsonc?'), restore: manifest('deno.json', ['test', 'exclude', 'lint']) },
  { path: named('composer\\.json'), restore: manifest('composer.json', []) },
  { path: named('pnpm-workspace\\.yaml'), restore: pnpmWorkspace },
  {
    path: named('\\.npmrc'),
    restore: only(/^\s*(script-shell|node-options|ignore-scripts|workspaces?)\b.*/gm),
  },
  { path: named('bunfig\\.toml'), restore: only(sections('test|run')) },
  {
    path: named(
      '(vitest|jest|playwright|cypress|karma|ava)([.-][\\w-]+)?\\.(config|conf|workspace)(\\.\\w+)+',
    ),
    restore: whole,
  },
  { path: named('\\.(mocha|nyc|c8|tap)rc(\\.\\w+)?|jasmine\\.(json|mjs)'), restore: whole },
  { path: named('vite\\.config\\.\\w+'), program: /^vitest$/, restore: whole },
  { path: named('(turbo|nx|lerna|project)\\.json'), program: /^(turbo|nx|lerna)$/, restore: whole },
  { path: named('tsconfig[\\w.-]*\\.json'), program: /^(vue-)?tsc$/, restore: whole },
  {
    path: named('eslint\\.config\\.\\w+|\\.eslint(rc.*|ignore)'),
    program: /^eslint$/,
    restore: whole,
  },
  {
    path: named('\\.?pytest\\.(ini|toml)|tox\\.(ini|toml)|noxfile\\.py|\\.coveragerc'),
    restore: whole,
  },
  {
    path: named('\\.?(ruff\\.toml|mypy\\.ini|flake8)'),
    program: /^(ruff|mypy|flake8)$/,
    restore: whole,
  },
  { path: named('conftest\\.py'), restore: only(PYTEST_HOOKS) },
  {
    path: named('pyproject\\.toml'),
    restore: only(
      sections(
        'tool\\.(pytest|coverage|tox|poe|taskipy|pdm\\.scripts|hatch\\.envs\\.[\\w-]+\\.scripts)',
      ),
    ),
  },
  { path: named('setup\\.cfg'), restore: only(sections('tool:pytest|coverage:|tox:')) },
  { path: named('Pipfile'), restore: only(sections('scripts')) },
  { path: named('Cargo\\.toml'), restore: cargo },
  { path: named('\\.cargo/config(\\.toml)?|nextest\\.toml|go\\.work'), restore: whole },
  { path: named('Rakefile|[^/]+\\.rake'), program: /^(rake|rails)$/, restore: whole },
  { path: named('\\.rspec|(spec|test)_helper\\.(rb|exs)'), restore: whole },
  { path: named('phpunit(\\.dist)?\\.xml(\\.dist)?|dart_test\\.yaml'), restore: whole },
  { path: named('mix\\.exs'), restore: allBut(/^( *)defp? deps\b[^]*?^\1end/gm) },
  { path: named('Package\\.swift'), restore: allBut(/dependencies:\s*\[[^\]]*\],?/g) },
  {
    path: named('(build|settings)\\.gradle(\\.kts)?'),
    restore: allBut(/^[ \t]*dependencies\s*\{.*\}|^([ \t]*)dependencies\s*\{[^]*?^\1\}/gm),
  },
  {
    path: named('pom\\.xml'),
    restore: allBut(/<(dependencies|dependencyManagement|parent)>[^]*?<\/\1>/g),
  },
  { path: named('gradle\\.properties|\\.mvn/(maven|jvm)\\.config'), restore: whole },
  { path: named('\\.?[jJ]ustfile|Taskfile\\.ya?ml'), program: /^(just|task)$/, restore: whole },
  // make prefers these to a Makefile, so a new one replaces it.
  { path: named('GNUmakefile|makefile'), program: /^g?make$/, restore: whole },
];

export const mayConfigure = (path: string): boolean => CONFIGS.some((one) => one.path.test(path));

/** Undefined for a file that does not configure this check. */
export function restorerOf(path: string, reach: Reach): Restore | undefined {
  const isUsed = ({ program }: Config): boolean =>
    !program || [...reach.words].some((word) => program.test(word));
  return CONFIGS.find((config) => config.path.test(path) && isUsed(config))?.restore;
}
