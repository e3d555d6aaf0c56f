import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import { builtinModules } from 'node:module';
import { dirname, join, relative } from 'node:path';
import tseslint from 'typescript-eslint';

/** The folders of src/main. Each may import those after it. `team` is that folder's loose files. */
const LAYERS = [
  'desktop',
  'cli',
  'client',
  'runtime',
  'views',
  'repo',
  'claude-code',
  'demo',
  'team/run',
  'team/member',
  'team/landing',
  'team/worktree',
  'team/tasks',
  'team/budget',
  'team/requests',
  'team/mail',
  'team',
  'engines',
  'permissions',
  'exec',
  'project',
  'git',
  'store',
  'lib',
];

const MAIN = join(import.meta.dirname, 'src/main');
const layerOf = (path) => LAYERS.find((layer) => path.startsWith(`${layer}/`));

/** Why one file may not import another, if it may not. Both paths are from src/main. */
function objection(importer, imported) {
  const [from, to] = [layerOf(importer), layerOf(imported)];
  if (!from) return 'Put this file in a folder that LAYERS in eslint.config.js lists.';
  if (from === to || /^\.\.\/(shared|\.\.\/(resources|package\.json))\b/.test(imported)) return;
  if (LAYERS.indexOf(to) < LAYERS.indexOf(from)) {
    return `${from}/ may import only what is below it.`;
  }
  if (['desktop', 'cli'].includes(from) && !['client', 'lib'].includes(to)) {
    return `${from}/ holds a connection, and nothing below it.`;
  }
  if (from === 'team/worktree' && ['team/tasks', 'engines'].includes(to)) {
    return 'A worktree knows no task board and no engine.';
  }
  if (from.startsWith('team') && to === 'engines' && imported !== 'engines/engine') {
    return 'team/ knows an engine only by engines/engine.ts.';
  }
}

// `no-restricted-imports` sees only an import's text, in which `../tasks` may be any of several.
const layers = {
  create: (context) => ({
    'Literal.source[value=/^\\./]'(node) {
      const imported = relative(MAIN, join(dirname(context.filename), node.value));
      const isFolder = LAYERS.includes(imported);
      const why = objection(relative(MAIN, context.filename), imported + (isFolder ? '/' : ''));
      if (why) context.report({ node, message: `${why} See docs/architecture.md.` });
    },
  }),
};

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const noElectron = { regex: '^electron(/|$)', message: 'Only desktop/ and preload/ use Electron.' };
const noNode = { regex: `^(node:|(${builtinModules.join('|')})$)`, message: 'No Node here.' };
const restrict = (files, ...patterns) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  globalIgnores(['out', 'dist', '.cache', 'test-results', 'playwright-report', 'test/fixtures']),
  js.configs.recommended,
  { rules: { curly: ['error', 'multi-line'] } },
  {
    ignores: ['src/**'],
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'CallExpression[callee.name=/Sync$/][callee.name!="flushSync"]',
          message: "The runtime shares the window's process, so it never blocks.",
        },
      ],
    },
  },
  { files: ['src/main/**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['src/renderer/**'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['src/main/**'],
    plugins: { kumiki: { rules: { layers } } },
    rules: { 'kumiki/layers': 'error' },
  },
  { ...restrict('src/main/**', noElectron), ignores: ['src/main/desktop/**'] },
  restrict(
    'src/shared/**',
    folders(['main', 'renderer', 'preload'], 'shared/ imports nothing else.'),
    noElectron,
    noNode,
  ),
  restrict('src/renderer/**', folders(['main', 'preload'], 'Use the API.'), noElectron, noNode),
  restrict('src/preload/**', folders(['main', 'renderer'], 'The bridge stays narrow.'), noNode),
);
