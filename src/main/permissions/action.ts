/** What a call would do, whatever engine makes it. */
export type Effect =
  /** `outside` is the agent's reason to run it outside the sandbox. */
  | { kind: 'command'; command: string; outside?: string }
  /** Looks at or stops a command that was judged when it began. */
  | { kind: 'job' }
  | { kind: 'read'; path: string }
  /** An `edit` changes a part, so its outcome depends on what the file holds. */
  | { kind: 'write' | 'edit'; path: string }
  /** Its domain and its address are judged when it connects, for each redirect too. */
  | { kind: 'fetch' }
  | { kind: 'skill'; name: string }
  | { kind: 'mcp'; onlyReads: boolean }
  /** A known tool, with input from which no effect can be told. */
  | { kind: 'malformed'; problem: string }
  | { kind: 'unknown' };

/** What the judge decides on. `tool` is the name by which rules and roles know it. */
export type Action = { tool: string; input: unknown } & Effect;
