/** Input past these is refused. Text is counted in characters, files in bytes. */
export const LIMITS = {
  name: 64,
  subject: 500,
  description: 100_000,
  message: 200_000,
  /** A team's notes, which are part of every member's requests. */
  notes: 6000,
  command: 500_000,
  /** Substitutions inside one another in a command, such as `$(…)`. */
  commandNesting: 20,
  /** What one background job may print. */
  jobOutputBytes: 50 * 2 ** 20,
  setupSeconds: 30 * 60,
  tasksPerTeam: 20_000,
  attachmentBytes: 20_000_000,
  importBytes: 10_000_000,
  settingsBytes: 1_000_000,
  taskBytes: 2_000_000,
  /** An inbox, a team's config or any other file that is read whole. */
  storedBytes: 100_000_000,
} as const;
