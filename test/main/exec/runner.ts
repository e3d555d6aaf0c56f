// Starts a sandbox, a check and a teammate's job, prints their ids, and waits to be killed.
import { openSandbox } from '../../../src/main/exec/sandbox/sandbox';
import { commandEnvironment } from '../../../src/main/exec/environment/environment';
import { Ledger } from '../../../src/main/exec/shell/ledger';
import { runToEnd } from '../../../src/main/exec/shell/run';
import { ShellSession } from '../../../src/main/exec/shell/session';

const [stateDir, cwd] = process.argv.slice(2);
const ledger = await Ledger.open(stateDir);
const shared = { cwd, ledger, env: commandEnvironment(process.env) };
await openSandbox(true, { ...shared, mayReach: async () => false });
const command = 'sleep 600 & echo $!; wait';

const check = await new Promise((onOutput) =>
  runToEnd({ ...shared, script: command }, { timeoutMs: 600_000, onOutput }),
);
const session = new ShellSession({ ...shared, temp: ledger.temp, wrap: async (script) => script });
const job = await new Promise((resolve) =>
  session.start({ command, cwd, output: (text) => text && resolve(text) }),
);
console.log(JSON.stringify({ check, job, temp: ledger.temp }));
