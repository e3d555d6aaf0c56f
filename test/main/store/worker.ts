import promises from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { Home } from '../../../src/main/store/home';

/** Dies as by `kill -9` just before the nth rename to a path that ends like this. */
function dieBefore(ending, nth) {
  const { rename } = promises;
  promises.rename = async (from, to) => {
    if (to.endsWith(ending) && --nth === 0) process.kill(process.pid, 'SIGKILL');
    return rename(from, to);
  };
  syncBuiltinESMExports();
}

const codeOf = (action) =>
  action.then(
    () => 'ok',
    (error) => error.code,
  );

const jobs = {
  dieBefore: (_store, ending, nth) => dieBefore(ending, nth),
  async claimAll({ tasks }, owner) {
    const ids = [];
    for (let task; (task = await tasks.claim(owner));) ids.push(task.id);
    return ids;
  },
  async create({ tasks }, count) {
    for (let made = 0; made < count; made++) await tasks.create({ subject: 'Work' });
  },
  async send({ mail }, from, count) {
    for (let sent = 0; sent < count; sent++) await mail.send('alice', { from, text: String(sent) });
  },
  link: ({ tasks }, id, after) =>
    codeOf(tasks.update(id, (task) => ({ ...task, blockedBy: [...task.blockedBy, after] }))),
  acknowledge: ({ mail }, ids) => mail.acknowledge('alice', ids),
  lease: ({ lease }) => codeOf(lease.acquire('a worker')),
  writeBig: ({ tasks, mail, events }, text) =>
    Promise.all([
      codeOf(tasks.update('1', (task) => ({ ...task, description: text }))),
      codeOf(tasks.create({ subject: 'Big', description: text, blockedBy: ['1'] })),
      codeOf(mail.send('alice', { from: 'bob', text })),
      codeOf(events.append({ type: 'notice', at: 2, level: 'info', text })),
    ]),
};

process.on('SIGXFSZ', () => {});
process.on('message', async ({ root, job, args }) => {
  process.send({ result: await jobs[job](new Home(root).team('shop'), ...args) });
});
process.send('ready');
