// A user who saves, renames and commits without a pause, until standard input closes. Each success is logged.
// Arguments: the seed, and the checkouts to work in. `.` is reached through the cwd, wherever that goes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [seed, ...checkouts] = process.argv.slice(2);
let state = Number(seed) || 1;
const pick = (list) => list[(state = (state * 48_271) % 2_147_483_647) % list.length];
const log = (entry) => fs.writeSync(1, `${JSON.stringify(entry)}\n`);
let isWanted = true;
process.stdin.on('end', () => (isWanted = false)).resume();

const names = new Map();
const ACTIONS = {
  /** `key` names one document, under whatever name it has. */
  save(top, key, content) {
    fs.writeFileSync(`${top}/${names.get(key) ?? key}`, content);
    log({ key, content });
  },
  saveByRename(top, key, content) {
    fs.writeFileSync(`${top}/${key}.swap`, content);
    fs.renameSync(`${top}/${key}.swap`, `${top}/${names.get(key) ?? key}`);
    log({ key, content });
  },
  rename(top, key, content) {
    fs.renameSync(`${top}/${names.get(key) ?? key}`, `${top}/${key}-${content}`);
    names.set(key, `${key}-${content}`);
  },
  commit(top, _, content) {
    const { status } = spawnSync('git', [
      '-C',
      top,
      'commit',
      '--quiet',
      '--allow-empty',
      '--message',
      content,
    ]);
    if (status === 0) log({ commit: content });
  },
};

log({ started: true });
for (let count = 0; isWanted; count++) {
  const place = pick([...checkouts.keys()]);
  try {
    pick(Object.values(ACTIONS))(
      checkouts[place],
      `user-${seed}-${place}-${pick([1, 2, 3])}`,
      `${seed}x${count}x`,
    );
  } catch {
    // The folder is not there just now, and the user sees that the save has failed.
  }
  await sleep(3);
}
