import assert from 'node:assert/strict';
import fs from 'node:fs';
import { runInSlot } from '../../lib/ledger/tool-call.ts';
import { fileLedger } from '../support/ledger.ts';
import { cli, createSandbox, repository } from '../support/sandbox.ts';
import { type Benchmark, elapsed, emptyNodeStart, interleaved, peakMemory, runSync } from './measure.ts';

function readAndDelete(folders: string[]) {
  const files = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => `${folder}/${name}`));
  for (const file of files) fs.readFileSync(file, 'utf8');
  for (const file of files) fs.unlinkSync(file);
}

export const measure: Benchmark = async (scale) => {
  const box = createSandbox();
  try {
    const [consumed, acknowledged] = [201 * scale, 59_035 * scale];
    const memory = peakMemory(box);
    // Both are made first: making files is slow just after many were deleted, and a job would pay for the flush.
    const folders = fileLedger(box.path('plain'), consumed, acknowledged);
    fileLedger(box.path('bus'), consumed, acknowledged);
    runSync(box, 'sync', []);
    const baseline = await elapsed(() => readAndDelete(folders));
    const words = [cli, 'carry', 'tool-slots', '--root', 'bus', '--apply', '--json'];
    let report = '';
    const carry = await elapsed(() => (report = runSync(box, process.execPath, words, memory)));
    assert.deepEqual(JSON.parse(report).counts, {
      consumed,
      acknowledged,
      files: consumed + 2 * acknowledged,
    });

    const cwd = box.repo('app');
    const hook = (name: string, command: string) => (round: number) => {
      const call = {
        session_id: 's',
        cwd,
        tool_name: 'Bash',
        tool_use_id: `c${round}`,
        tool_input: { command },
      };
      runSync(box, process.execPath, [`${repository}/dist/hooks/${name}.cjs`], {
        input: JSON.stringify(call),
      });
    };
    const times = await interleaved(31, {
      node: emptyNodeStart(box),
      status: hook('pre-shell', 'git status'),
      consume: hook('pre-shell', 'git push'),
      acknowledge: hook('post-shell', 'git push'),
    });
    const { slot } = await interleaved(301, {
      slot: () => runInSlot(box.root, { server: 's', tool: 'pay', input: {}, checkout: cwd }, async () => {}),
    });
    const detail = `${Math.round(carry)} ms against ${Math.round(baseline)} ms`;
    return [
      {
        what: '`carry tool-slots`, 118,271 files',
        value: carry / baseline,
        unit: 'x reading and deleting',
        target: 2,
        detail,
      },
      { what: '`carry tool-slots`, memory', value: memory.megabytes(), unit: 'MB', target: 200 },
      { what: 'Shell hook, `git status`', value: times.status / times.node, unit: 'Node starts' },
      { what: 'Shell hook, consuming a slot', value: times.consume / times.node, unit: 'Node starts' },
      { what: 'Shell hook, acknowledging it', value: times.acknowledge / times.node, unit: 'Node starts' },
      { what: "A tool call's slot, both commits", value: slot, unit: 'ms' },
    ];
  } finally {
    box.remove();
  }
};
