// Two homes, each with its own clone of one repository.
import { join } from 'node:path';
import { createSandbox } from './sandbox.ts';

let count = 0;

export function twoMachines(
  test,
  files = { 'README.md': 'main\n', 'src/a.txt': 'first', '.gitignore': '.claude\n' },
) {
  const [desktop, laptop] = [createSandbox(test), createSandbox(test)];
  const app = desktop.repo('my app', files);
  const clone = laptop.path('src/clone');
  laptop.git(laptop.dir, 'clone', '--quiet', app, clone);
  const [here, there] = [Object.assign(desktop, { project: app }), Object.assign(laptop, { project: clone })];
  type Machine = typeof here;

  async function pack(from: Machine, ...words: string[]) {
    const bundle = join(from.env.TMPDIR, `${count++}.tgz`);
    await from.ok(['export', bundle, '-C', from.project, ...words]);
    return bundle;
  }

  /** Exports on one machine, imports on the other, and gives the import's JSON. */
  const send = async (from: Machine, to: Machine, ...words: string[]) =>
    to.json(['import', await pack(from, ...words), '-C', to.project]);

  const list = (machine: Machine) => machine.json(['sessions', '-C', machine.project]);

  return { desktop: here, laptop: there, pack, send, list };
}
