import { spawn } from 'node:child_process';

/** Each holds the machine awake for as long as the command that follows it runs. */
const HOLDER =
  process.platform === 'darwin'
    ? { program: 'caffeinate', options: ['-i'] }
    : {
        program: 'systemd-inhibit',
        options: ['--what=idle:sleep', '--who=Kumiki', '--why=A team is at work'],
      };

/** `cat` ends with its input, so the hold cannot outlive this process, however that ends. */
export function inhibitSleep(): () => void {
  // With no terminal of its own, it cannot ask for a password.
  const holder = spawn(HOLDER.program, [...HOLDER.options, 'cat'], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  // A system that offers no such hold sleeps as it would.
  holder.on('error', () => undefined).unref();
  return () => holder.stdin.destroy();
}
