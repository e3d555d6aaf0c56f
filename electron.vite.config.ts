import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { resolve } from 'node:path';
import type { Plugin } from 'vite';

const out = resolve(process.env.KUMIKI_BUILD ?? 'out');

/** Every start or every run needs these, and bundled they load much faster than as 700 small files. */
const BUNDLED = [
  '@anthropic-ai/sdk',
  '@commander-js/extra-typings',
  'chokidar',
  'cli-truncate',
  'commander',
  'execa',
  'ignore',
  'image-dimensions',
  'ini',
  'log-update',
  'p-queue',
  'picocolors',
  'proper-lockfile',
  'simple-git',
  'string-width',
  'unbash',
  'vscode-jsonrpc',
  'which',
  'yaml',
  'zod',
];

/**
 * Each of these is one file with all that it imports, less what an earlier one took. Otherwise a
 * start would load some forty files.
 */
const CHUNKS = [
  { name: 'before-api', test: /src\/(main\/lib\/home-root|shared\/bridge)\.ts$/, priority: 2 },
  { name: 'api', test: /src\/main\/client\/in-process\.ts$/, priority: 1 },
  { name: 'teams', test: /src\/main\/(runtime\/handlers\/teams|views\/directory)\.ts$/ },
];

/**
 * V8 caches only the functions that it compiled while loading a script, so the rest are compiled
 * again at every start. This hint, which must come first, has it compile and cache them all.
 */
const compileHints: Plugin = {
  name: 'compile-hints',
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      for (const file of Object.values(bundle)) {
        if (file.type === 'chunk') file.code = `//# allFunctionsCalledOnLoad\n${file.code}`;
      }
    },
  },
};

export default defineConfig({
  main: {
    build: {
      outDir: resolve(out, 'main'),
      // The command line runs on plain Node, which is older than Electron's.
      target: 'node20.19',
      externalizeDeps: { exclude: BUNDLED },
      rolldownOptions: {
        input: {
          desktop: 'src/main/desktop/main.ts',
          cli: 'src/main/cli/main.ts',
          // Beside the chunk that starts it.
          'chunks/library-thread': 'src/main/exec/sandbox/library-thread.js',
        },
        output: { codeSplitting: { groups: CHUNKS } },
      },
    },
  },
  preload: {
    build: {
      outDir: resolve(out, 'preload'),
      // A sandboxed preload cannot be a module.
      rolldownOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } },
    },
  },
  renderer: {
    plugins: [react(), compileHints],
    worker: { format: 'es' },
    build: {
      outDir: resolve(out, 'renderer'),
      emptyOutDir: true,
      target: 'chrome146',
      minify: true,
      // The content security policy allows no data: fonts.
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2000,
      // A script with no other characters is decoded faster, and takes half the memory.
      rolldownOptions: { output: { charset: 'ascii' } },
    },
  },
});
