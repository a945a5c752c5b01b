import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { cli, createSandbox, repository, type Sandbox } from '../support/sandbox.ts';
import { claudeMessage, claudeSession, jsonLines } from '../support/stores.ts';
import {
  type Benchmark,
  elapsed,
  emptyNodeStart,
  type Figure,
  interleaved,
  peakMemory,
  runSync,
} from './measure.ts';

const SESSION_BYTES = 2_000_000;
const FILES = 20;
const WANTED_LINE = 'export const retriesOnSlowNetworks = 3;';

const ms = (value: number) => `${value.toFixed(0)} ms`;

/** Real prose and code: this repository's own. */
const textsIn = (folder: string, ending: string) =>
  fs
    .readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => fs.readFileSync(join(repository, folder, name), 'utf8'));

const sources = textsIn('lib', '.ts');
const paragraphs = textsIn('docs', '.md').flatMap((page) => page.split('\n\n'));

/** One turn as Claude Code records it: a prompt, three reads, an edit and an answer. */
function turn(
  cwd: string,
  number: number,
  prompt = paragraphs[number % paragraphs.length],
  added = `const step${number} = 1;`,
) {
  const line = (role: string, content, more = {}) => ({
    ...claudeMessage('bench', cwd, ''),
    type: role,
    message: { role, content },
    timestamp: new Date(1e12 + number * 1000).toISOString(),
    ...more,
  });
  const call = (name: string, input: object, content: string, toolUseResult: object) => {
    const id = `toolu_${randomUUID()}`;
    return [
      line('assistant', [{ type: 'tool_use', id, name, input }]),
      line('user', [{ tool_use_id: id, type: 'tool_result', content }], { toolUseResult }),
    ];
  };
  const pathOf = (step: number) => join(cwd, `src/file${(number + step) % FILES}.ts`);
  const sourceOf = (step: number) => sources[(3 * number + step) % sources.length];
  const context = sourceOf(0).split('\n').slice(0, 3);
  const structuredPatch = [{ lines: [`+${added}`, ...context.map((text) => ` ${text}`)] }];
  const edit = { file_path: pathOf(0), old_string: context[0], new_string: `${added}\n${context[0]}` };
  return jsonLines([
    line('user', prompt),
    ...[0, 1, 2].flatMap((step) =>
      call('Read', { file_path: pathOf(step) }, sourceOf(step), {
        file: { filePath: pathOf(step), content: sourceOf(step) },
      }),
    ),
    ...call('Edit', edit, `The file ${pathOf(0)} has been updated.`, {
      originalFile: sourceOf(0),
      structuredPatch,
    }),
    line('assistant', [{ type: 'text', text: paragraphs[(7 * number) % paragraphs.length] }]),
  ]);
}

/** Every session says "halfway" in its middle, and edits every file. */
function writeSessions(box: Sandbox, cwd: string, bytes: number) {
  for (let count = 0, number = 1; count < bytes / SESSION_BYTES; count++) {
    const half = () => {
      let text = '';
      while (text.length < SESSION_BYTES / 2) text += turn(cwd, number++);
      return text;
    };
    claudeSession(box, cwd, { rest: half() + turn(cwd, number++, 'We are halfway') + half() });
  }
}

async function search(box: Sandbox): Promise<Figure[]> {
  const memory = peakMemory(box);
  const figures: Figure[] = [];
  let peak = 0;
  const cases = [
    ['a rare word', 'zeppelin', 2],
    ['a word that every session says once', 'halfway', 3],
    ['a word that is on every page', 'checkout', 3],
    ['a word that only tools print', 'readFileSync', undefined],
  ] as const;
  for (const [what, word, target] of cases) {
    const times = await interleaved(3, {
      grep: () => runSync(box, 'grep', ['-rliF', word, join(box.config, 'projects')]),
      rootbound() {
        const listed = JSON.parse(
          runSync(box, process.execPath, [cli, 'sessions', word, '--all', '--json'], memory),
        );
        if (listed.length === 0 && target !== undefined) throw new Error(`${word} was not found.`);
        peak = Math.max(peak, memory.megabytes());
      },
    });
    const detail = `${ms(times.rootbound)} against ${ms(times.grep)}`;
    figures.push({
      what: `Search of 1 GB for ${what}`,
      value: times.rootbound / times.grep,
      unit: 'x grep',
      target,
      detail,
    });
  }
  return [...figures, { what: 'Search of 1 GB, peak memory', value: peak, unit: 'MB', target: 150 }];
}

async function why(box: Sandbox, app: string): Promise<Figure[]> {
  const ask = (target: string) => () => {
    const answer = runSync(box, process.execPath, [cli, 'why', target], { cwd: app });
    if (!answer.includes('zeppelin')) throw new Error(`why ${target} gave the wrong answer: ${answer}`);
  };
  const { node, ...times } = await interleaved(5, {
    node: emptyNodeStart(box),
    'FILE:LINE': ask('src/file0.ts:1'),
    COMMIT: ask('HEAD'),
  });
  return Object.entries(times).map(([form, time]) => ({
    what: `\`why ${form}\` with 200 MB of sessions`,
    value: time / node,
    unit: 'Node starts',
    target: 15,
    detail: ms(time),
  }));
}

/** One tool's output of 5 MB, with a character that doubles its size in memory. */
const loudTurn = (cwd: string, number: number) =>
  jsonLines(
    [
      ['assistant', { type: 'tool_use', id: `call${number}`, name: 'Bash', input: { command: 'make' } }],
      [
        'user',
        {
          tool_use_id: `call${number}`,
          type: 'tool_result',
          content: '✓ one more test has passed\n'.repeat(167_000),
        },
      ],
    ].map(([role, block]) => ({
      ...claudeMessage('bench', cwd, ''),
      type: role,
      message: { role, content: [block] },
    })),
  );

const SHOWN = [
  { name: 'long', label: '', turnOf: turn, forms: [[], ['--full'], ['--full', '--json'], ['--tail', '1']] },
  { name: 'loud', label: ' in lines of 5 MB', turnOf: loudTurn, forms: [['--full']] },
];

/** One session of 200 MB, through a reader that starts late, so that unread output would pile up. */
async function show(
  box: Sandbox,
  bytes: number,
  { name, label, turnOf, forms }: (typeof SHOWN)[0],
): Promise<Figure[]> {
  const app = box.repo(name);
  const { id, transcript } = claudeSession(box, app);
  for (let number = 1; fs.statSync(transcript).size < bytes; number++)
    fs.appendFileSync(transcript, turnOf(app, number));
  fs.appendFileSync(transcript, turn(app, 0, 'Land the zeppelin'));
  const memory = peakMemory(box);
  const figures: Figure[] = [];
  for (const flags of forms) {
    const words = [
      '-c',
      '"$@" | (sleep 1; grep -c zeppelin)',
      'sh',
      process.execPath,
      cli,
      'show',
      id,
      ...flags,
    ];
    const time = await elapsed(() => runSync(box, 'sh', words, { cwd: app, ...memory }));
    figures.push({
      what: `\`${['show', ...flags].join(' ')}\` of 200 MB${label}, peak memory`,
      value: memory.megabytes(),
      unit: 'MB',
      target: 150,
      detail: ms(time),
    });
  }
  return figures;
}

/** Search and `show` are measured at the usual size alone, which is a gigabyte already. */
export const measure: Benchmark = async (scale) => {
  const box = createSandbox();
  try {
    const app = box.repo('app', { 'src/file0.ts': sources[0] });
    writeSessions(box, app, 200e6 * scale);
    claudeSession(box, app, { rest: turn(app, 0, 'Retry on the zeppelin', WANTED_LINE) });
    box.write(join(app, 'src/file0.ts'), `${WANTED_LINE}\n${sources[0]}`);
    box.git(app, 'commit', '--all', '--message', 'By hand');
    const figures = await why(box, app);
    if (scale > 1) return figures;
    writeSessions(box, box.folder('other'), 800e6 * scale);
    figures.push(...(await search(box)));
    for (const shown of SHOWN) figures.push(...(await show(box, 200e6 * scale, shown)));
    return figures;
  } finally {
    box.remove();
  }
};
