// `node delay.mjs MS COMMAND...` runs the command, and holds back each byte for MS in each direction.
import { spawn } from 'node:child_process';

const [ms, program, ...args] = process.argv.slice(2);
const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const later = (act) => setTimeout(act, Number(ms));

for (const [from, to] of [
  [process.stdin, child.stdin],
  [child.stdout, process.stdout],
]) {
  from.on('data', (chunk) => later(() => to.write(chunk)));
  to.on('error', () => {});
}
process.stdin.on('end', () => later(() => child.stdin.end()));
child.on('close', (code) => later(() => process.exit(code ?? 1)));
