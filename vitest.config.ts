import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    // The tests of outside agents run apart, with no network: `npm run test:agents`.
    include: [mode === 'agents' ? 'test/agents/*.test.ts' : 'test/!(agents)/**/*.test.ts'],
    setupFiles: ['test/support/isolate.ts'],
    // Limits that catch a hang. Speed is measured in bench/.
    testTimeout: 270_000,
    hookTimeout: 270_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    // On two cores, a third fills the time that the others wait.
    maxWorkers: 3,
  },
}));
