// Session start in a root whose sessions the hooks have all registered.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { locate } from '../../lib/paths/location.ts';
import { addCheckout } from '../../lib/sessions/entries.ts';
import { changeRegistry } from '../../lib/sessions/register.ts';
import { createSandbox, repository } from '../support/sandbox.ts';
import { claudeSession, slugPath } from '../support/stores.ts';
import { type Benchmark, emptyNodeStart, interleaved, runSync } from './measure.ts';

/** Sessions of the last week still have a record of their cwd. */
const RECENT = 0.1;

async function sessionStart(what: string, projects: number, each: number) {
  const box = createSandbox();
  try {
    const folders = [
      box.repo('app'),
      ...Array.from({ length: projects - 1 }, (_, index) => box.folder(`code/${index}`)),
    ];
    const sessions = folders.map((cwd) => Array.from({ length: each }, () => claudeSession(box, cwd)));
    for (const { id, cwd } of sessions.flat().slice(0, projects * each * RECENT))
      box.write(join(box.config, 'rootbound/session_cwd', id), cwd);
    changeRegistry(box.root, (registry) => {
      for (const [index, folder] of folders.entries()) {
        const { entry, checkout } = addCheckout(registry, folder);
        entry.sessions = sessions[index].map(({ id, transcript }) => ({
          id,
          agent: 'claude',
          transcript: locate(transcript, box.config),
          checkout,
        }));
      }
    });
    runSync(box, 'sync', []);
    const start = () => {
      const [id, [cwd]] = [randomUUID(), folders];
      const payload = {
        hook_event_name: 'SessionStart',
        source: 'startup',
        session_id: id,
        cwd,
        transcript_path: slugPath(box, cwd, `${id}.jsonl`),
      };
      const said = runSync(box, process.execPath, [join(repository, 'dist/hooks/session-start.cjs')], {
        cwd,
        input: JSON.stringify(payload),
      });
      if (said !== '') throw new Error(said);
    };
    const times = await interleaved(15, { empty: emptyNodeStart(box), start });
    return {
      what,
      value: times.start / times.empty,
      unit: 'Node starts',
      target: 5,
      detail: `${times.start.toFixed(0)} ms`,
    };
  } finally {
    box.remove();
  }
}

export const measure: Benchmark = async (scale) => [
  await sessionStart('Session start, 10 sessions', 1, 10 * scale),
  await sessionStart('Session start, 10,000 sessions in 200 projects', 200 * scale, 50),
  await sessionStart('Session start, 10,000 sessions in this project', 1, 10_000 * scale),
];
