import { onTestFinished, vi } from 'vitest';
import { startGitHub } from './github';

/** The stand-in for GitHub, for the gh that this process runs, until the test ends. */
export async function stubGitHub(root, repo) {
  const github = await startGitHub(root, repo);
  for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return github;
}
