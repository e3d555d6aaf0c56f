import { readdirSync, readFileSync } from 'node:fs';

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    // It has ended.
    return '';
  }
}

/** The running processes that have a world's scratch home, each with what it was given. */
export const processesIn = ({ env }) =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({
      pid: Number(pid),
      group: Number(read(pid, 'stat').split(') ').at(-1).split(' ')[2]),
      command: read(pid, 'cmdline').replaceAll('\0', ' '),
      variables: read(pid, 'environ'),
    }))
    .filter(({ variables }) => variables.includes(`HOME=${env.HOME}\0`));
