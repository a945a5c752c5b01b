import fs from 'node:fs';
import { cli, createSandbox } from '../support/sandbox.ts';
import { claudeMessage, claudeSession, jsonLines, slugPath, writeClaudeState } from '../support/stores.ts';
import {
  type Benchmark,
  elapsed,
  emptyNodeStart,
  interleaved,
  median,
  peakMemory,
  runSync,
} from './measure.ts';

/** The plain way to move sessions: parse every line, change its cwd, and write the file again. */
const REWRITE = `const fs = require('fs'); const [folder, cwd] = process.argv.slice(1);
  for (const name of fs.readdirSync(folder)) {
    const lines = fs.readFileSync(folder + '/' + name, 'utf8').trimEnd().split('\\n');
    fs.writeFileSync(folder + '/' + name, lines.map((line) => JSON.stringify({ ...JSON.parse(line), cwd })).join('\\n') + '\\n');
  }`;

const filler = (cwd: string, bytes: number) => {
  const line = jsonLines([claudeMessage('filler', cwd, 'Some words of a conversation.\n'.repeat(60))]);
  return line.repeat(Math.ceil(bytes / line.length));
};

/** Twenty turns. Each edits one more file, and every fifth has a result that was too long to show. */
function sessionWithRewindData(box, cwd: string, bytes: number) {
  const id = crypto.randomUUID();
  const trackedFileBackups = {};
  const turns = Array.from({ length: 20 }, (_, turn) => {
    const [messageId, trackingPath] = [crypto.randomUUID(), `src/${turn}.ts`];
    const backup = { backupFileName: `${turn}@v1`, version: 1, realParentDir: `${cwd}/src` };
    box.write(`home/.claude/file-history/${id}/${backup.backupFileName}`, 'before');
    const saved = turn % 5 === 0 && box.write(slugPath(box, cwd, id, `tool-results/${turn}.txt`), 'long');
    const lines = jsonLines([
      { type: 'file-history-snapshot', messageId, snapshot: { messageId, trackedFileBackups } },
      { type: 'file-history-delta', messageId, trackingPath, backup },
      ...(saved
        ? [claudeMessage(id, cwd, `Full output saved to: ${saved}\n${'preview\n'.repeat(250)}`)]
        : []),
    ]);
    trackedFileBackups[trackingPath] = backup;
    return lines + filler(cwd, bytes / 20);
  });
  return claudeSession(box, cwd, { id, rest: turns.join('') });
}

const plainSession = (box, cwd: string, bytes: number) =>
  claudeSession(box, cwd, { rest: filler(cwd, bytes) });

/** Flushed, so that no move is charged for writing out its own input. */
function projectOf(box, name: string, sessions: number, megabytes: number, session = plainSession) {
  const cwd = box.repo(`${name}0`);
  const made = Array.from({ length: sessions }, () => session(box, cwd, (megabytes * 1e6) / sessions));
  runSync(box, 'sync', []);
  let at = 0;
  const move = (env = {}) => {
    const { counts } = JSON.parse(
      runSync(box, process.execPath, [cli, 'mv', `${name}${at}`, `${name}${++at}`, '--json'], { env }),
    );
    if (counts.sessions !== sessions)
      throw new Error(`${counts.sessions} of ${sessions} sessions were moved.`);
  };
  return { move, folder: made[0].transcript.replace(/\/[^/]+$/, '') };
}

async function moves(scale: number) {
  const box = createSandbox();
  try {
    const [usual, edited, heavy, plain] = [
      projectOf(box, 'usual', 40 * scale, 200 * scale),
      projectOf(box, 'edited', 40 * scale, 200 * scale, sessionWithRewindData),
      projectOf(box, 'heavy', 40 * scale, scale === 1 ? 2000 : 1),
      projectOf(box, 'plain', 40 * scale, 200 * scale),
    ];
    const times = await interleaved(9, {
      empty: emptyNodeStart(box),
      usual: () => usual.move(),
      edited: () => edited.move(),
      heavy: () => scale === 1 && heavy.move(),
    });
    const [usualMemory, editedMemory] = [usual, edited].map(({ move }) => {
      const memory = peakMemory(box);
      move(memory.env);
      return memory.megabytes();
    });
    const rewrite = await elapsed(() =>
      runSync(box, process.execPath, ['-e', REWRITE, plain.folder, '/new']),
    );
    return [
      {
        what: '`mv`, 200 MB in 40 sessions',
        value: times.usual / times.empty,
        unit: 'Node starts',
        target: 14,
        detail: `${times.usual.toFixed(0)} ms`,
      },
      {
        what: '`mv`, all with rewind data and saved results',
        value: times.edited / times.empty,
        unit: 'Node starts',
        target: 20,
        detail: `${times.edited.toFixed(0)} ms`,
      },
      {
        what: '`mv` against rewriting every line',
        value: times.usual / rewrite,
        unit: 'x',
        detail: `rewrite: ${(rewrite / times.empty).toFixed(0)} Node starts`,
      },
      { what: '`mv`, peak memory', value: usualMemory, unit: 'MB', target: 100 },
      { what: '`mv`, peak memory with rewind data', value: editedMemory, unit: 'MB', target: 100 },
      ...(scale === 1
        ? [
            {
              what: '`mv`, ten times the bytes in as many sessions',
              value: times.heavy / times.usual,
              unit: 'x',
              target: 2,
            },
          ]
        : []),
    ];
  } finally {
    box.remove();
  }
}

async function listing(scale: number) {
  const box = createSandbox();
  try {
    for (let project = 0; project < 200 * scale; project++) {
      const cwd = box.folder(`code/project-${project}`);
      const rest = filler(cwd, 40_000);
      for (let count = 0; count < 50; count++) claudeSession(box, cwd, { rest });
    }
    runSync(box, 'sync', []);
    const list = () =>
      fs.writeFileSync(box.path('listing'), runSync(box, process.execPath, [cli, 'sessions', '--all']));
    const times = await interleaved(5, { empty: emptyNodeStart(box), list });
    if (box.read('listing').split('\n').length !== 10_000 * scale + 2)
      throw new Error('Not every session was listed.');
    return [
      {
        what: '`sessions --all`, 10,000 sessions',
        value: times.list / times.empty,
        unit: 'Node starts',
        target: 40,
        detail: `${times.list.toFixed(0)} ms`,
      },
    ];
  } finally {
    box.remove();
  }
}

/** User and system time of a whole process, which waiting for the disk does not count in. */
function cpuOfMove(projects: number) {
  const box = createSandbox();
  try {
    const folders = Array.from({ length: projects }, (_, index) => box.repo(`code0/project-${index}`));
    for (const cwd of folders) claudeSession(box, cwd);
    const allowedTools = Array.from({ length: 200 }, (_, index) => `Bash(npm run script-${index}:*)`);
    writeClaudeState(
      box,
      Object.fromEntries(folders.map((cwd) => [cwd, { allowedTools, mcpServers: { db: { args: [cwd] } } }])),
    );
    const probe = box.write(
      'cpu.cjs',
      `process.on('exit', () => { const { user, system } = process.cpuUsage(); require('fs').writeFileSync('cpu', String((user + system) / 1000)); });`,
    );
    return median(
      [0, 1, 2].map((at) => {
        runSync(box, process.execPath, ['--require', probe, cli, 'mv', `code${at}`, `code${at + 1}`]);
        return Number(box.read('cpu'));
      }),
    );
  } finally {
    box.remove();
  }
}

function parentFolder() {
  const [few, many] = [cpuOfMove(20), cpuOfMove(200)];
  const detail = `${many.toFixed(0)} against ${few.toFixed(0)} ms`;
  return [
    {
      what: '`mv` of a parent of 200 projects against 20, CPU',
      value: many / few,
      unit: 'x',
      target: 10,
      detail,
    },
  ];
}

export const measure: Benchmark = async (scale) => [
  ...(await moves(scale)),
  ...(scale === 1 ? parentFolder() : []),
  ...(await listing(scale)),
];
