import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import { builtinModules } from 'node:module';
import tseslint from 'typescript-eslint';

/** What each folder of src/main may import, besides itself and src/shared. */
const layers = {
  desktop: ['api'],
  cli: ['api'],
  api: ['team', 'demo', 'agent', 'protocol', 'git', 'claude-code', 'store'],
  team: ['agent', 'protocol', 'git', 'store'],
  demo: ['git', 'store'],
  agent: ['git', 'store'],
  protocol: ['store'],
  git: ['store'],
  'claude-code': ['store'],
  store: [],
};

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const noElectron = { regex: '^electron(/|$)', message: 'Only desktop/ and preload/ use Electron.' };
const noNode = { regex: `^(node:|(${builtinModules.join('|')})$)`, message: 'No Node here.' };
const restrict = (files, ...patterns) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRules = Object.entries(layers).map(([layer, below]) => {
  const others = Object.keys(layers).filter((name) => name !== layer && !below.includes(name));
  return restrict(
    `src/main/${layer}/**`,
    folders([...others, 'renderer', 'preload'], 'Imports point down: see docs/architecture.md.'),
    ...(layer === 'desktop' ? [] : [noElectron]),
  );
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
          selector: 'CallExpression[callee.name=/Sync$/]',
          message: "The runtime shares the window's process, so it never blocks.",
        },
      ],
    },
  },
  { files: ['src/main/**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['src/renderer/**'], extends: [reactHooks.configs.flat.recommended] },
  ...layerRules,
  restrict(
    'src/shared/**',
    folders(['main', 'renderer', 'preload'], 'shared/ imports nothing else.'),
    noElectron,
    noNode,
  ),
  restrict('src/renderer/**', folders(['main', 'preload'], 'Use the API.'), noElectron, noNode),
  restrict('src/preload/**', folders(['main', 'renderer'], 'The bridge stays narrow.'), noNode),
);
