import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  // Limits that catch a hang. Speed is measured in bench/.
  timeout: 360_000,
  expect: { timeout: 60_000 },
  // On two cores, a third fills the time that the others wait.
  workers: 3,
  retries: 0,
  forbidOnly: true,
  reporter: 'list',
});
