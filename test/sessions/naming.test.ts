// Finding a session by its id, its name, its files, and by what the user typed and nothing else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { findProject } from '../../lib/checkout/project.ts';
import { projectSessions } from '../../lib/sessions/find.ts';
import { searchSessions } from '../../lib/sessions/search.ts';
import { geminiPrompt, geminiSession } from '../support/gemini-store.ts';
import { createSandbox } from '../support/sandbox.ts';
import { jsonLines, piSession } from '../support/stores.ts';
import { codexPrompt, codexThread, oldRepo, talkIn } from './support.ts';

const box = createSandbox({ after });

const found = (cwd: string, ...words: string[]) =>
  searchSessions(box.root, projectSessions(box.root, findProject(cwd)), { words }, assert.fail);

const ids = async (cwd: string, ...words: string[]) =>
  (await box.json(['sessions', ...words], { cwd })).map(({ id }) => id).sort();

test('the start of an id finds its session', async () => {
  const app = oldRepo(box);
  const [talk, other] = [talkIn(box, app), talkIn(box, app)];
  for (const one of [talk, other]) one.ask('Hello');
  assert.deepEqual(await ids(app, talk.id.slice(0, 8)), [talk.id]);
});

for (const command of ['sessions', 'show', 'resume']) {
  test(`${command} says when --agent hides the session that an id names`, async () => {
    const app = oldRepo(box);
    const { id } = piSession(box, app);
    const { stderr } = await box.rootbound([command, id.slice(0, 8), '--agent', 'codex'], { cwd: app });
    assert.ok(stderr.includes(`${id} is a session of pi, which --agent codex leaves out.`), stderr);
  });
}

const RENAMED = {
  claude(cwd: string, customTitle: string) {
    const talk = talkIn(box, cwd);
    talk.ask('Hello');
    talk.append(jsonLines([{ type: 'custom-title', customTitle }]));
    talk.answer('long '.repeat(10_000));
  },
  codex(cwd: string, thread_name: string) {
    const { id } = codexThread(box, cwd, [codexPrompt('Hello')]);
    box.write(join(box.home, '.codex/session_index.jsonl'), jsonLines([{ id, thread_name }]));
  },
  pi: (cwd: string, name: string) =>
    fs.appendFileSync(piSession(box, cwd).transcript, jsonLines([{ type: 'session_info', name }])),
};

for (const [agent, rename] of Object.entries(RENAMED)) {
  test(`${agent}: a session is found by the name that it was given`, async () => {
    const app = oldRepo(box);
    rename(app, 'Flaky-wifi');
    assert.deepEqual(
      (await found(app, 'flaky-wifi')).map(({ match }) => [match.role, match.text]),
      [['title', 'Flaky-wifi']],
    );
  });
}

test('--file finds those that changed a file in any checkout, and none that read it, failed, or changed its namesake', async () => {
  const app = oldRepo(box, { 'src/a.js': '', 'a.js': '' });
  const side = box.worktree(app, 'side');
  const talks = [app, side, app, app, app, app].map((cwd) => talkIn(box, cwd));
  for (const talk of talks) talk.ask('Go');
  const [byTool, byShell, bySubagent, reader, failed, namesake] = talks;
  const file_path = join(app, 'src/a.js');
  byTool.write('src/a.js', 'one');
  byShell.run('cd src && echo two >> a.js');
  bySubagent.subagent('agent-a').write('src/a.js', 'three');
  reader.run('cat src/a.js');
  failed.call('Write', { file_path, content: 'four' }, 'Denied', { isError: true });
  namesake.write('a.js', 'five');
  fs.rmSync(file_path);
  assert.deepEqual(
    await ids(join(app, 'src'), '--file', 'a.js'),
    [byTool.id, byShell.id, bySubagent.id].sort(),
  );
});

const WRITERS = {
  claude: (cwd: string, texts: string[]) => texts.forEach(talkIn(box, cwd).ask),
  codex: (cwd: string, texts: string[]) => codexThread(box, cwd, texts.map(codexPrompt)),
  gemini: (cwd: string, texts: string[]) =>
    geminiSession(box, cwd, { lines: texts.map((text) => geminiPrompt(text)) }),
  pi(cwd: string, texts: string[]) {
    const { id, transcript } = piSession(box, cwd);
    const prompts = texts.map((content) => ({ type: 'message', message: { role: 'user', content } }));
    fs.writeFileSync(transcript, jsonLines([{ type: 'session', version: 3, id, cwd }, ...prompts]));
  },
};

/** In each the user typed "tidy the module", and the client added the word "added". */
const PROMPTS: [keyof typeof WRITERS, string[], title?: string][] = [
  [
    'claude',
    [
      '<command-name>/goal</command-name>\n  <command-message>added</command-message>\n  <command-args>tidy the module</command-args>',
    ],
    '/goal tidy the module',
  ],
  ['claude', ['<ide_opened_file>The user opened added.ts</ide_opened_file>\ntidy the module']],
  ['claude', ['<local-command-stdout>added</local-command-stdout>', 'tidy the module']],
  ['claude', ['<teammate-message teammate_id="a">added</teammate-message>', 'tidy the module']],
  ['claude', ['<bash-stdout>added</bash-stdout><bash-stderr></bash-stderr>', 'tidy the module']],
  ['claude', ['<task-notification>added</task-notification>', 'tidy the module']],
  [
    'codex',
    [
      '# Context from my IDE setup:\n\n## Open tabs:\n- added.ts\n\n## My request for Codex:\ntidy the module\n',
    ],
  ],
  [
    'codex',
    ['\n# Files mentioned by the user:\n\n## added.png: /x\n\n## My request for Codex:\ntidy the module'],
  ],
  [
    'codex',
    ['# AGENTS.md instructions for /x\n\nadded', '<turn_aborted>\nadded\n</turn_aborted>', 'tidy the module'],
  ],
  ['gemini', ['<session_context>\nadded\n</session_context>', 'tidy the module']],
  ['gemini', ["Here is the user's editor context as a JSON object. added", 'tidy the module']],
  ['gemini', ['tidy the module\n--- Content from referenced files ---\nadded']],
  ['gemini', ['[System: You successfully executed a tool but added nothing.]', 'tidy the module']],
  ['gemini', ['User has manually exited Plan Mode. Switching to added mode.', 'tidy the module']],
  ['claude', ['<tick>added</tick>', '<channel source="chat">added</channel>', 'tidy the module']],
  [
    'claude',
    [
      'Implement the following plan:\n\ntidy the module\n\nIf you need specific details from before exiting plan mode, read /added.jsonl',
    ],
  ],
  ['codex', ['Side conversation boundary.\n\nadded', '<heartbeat>added</heartbeat>', 'tidy the module']],
  ['pi', ['<skill name="s" location="/s">\nadded\n</skill>\n\ntidy the module'], '/skill:s tidy the module'],
  [
    'pi',
    ['tidy the module\n\n[Image converted from image/added to image/png.]\n[Image: original 9x9, added.]'],
  ],
];

for (const [agent, write] of Object.entries(WRITERS)) {
  for (const prompt of [
    '<user_story>tidy the module</user_story>',
    '<my-widget>tidy</my-widget> is broken',
    '<user-card name="x">tidy</user-card> is broken',
    'Why is `<system-reminder>tidy</system-reminder>` shown?',
  ]) {
    test(`${agent}: the element in the user's ${prompt} counts`, async () => {
      const app = oldRepo(box);
      write(app, [prompt]);
      assert.deepEqual(
        (await found(app, 'tidy')).map(({ title }) => title),
        [prompt],
      );
    });
  }
}

test('codex: the text that /init stands for is not found', async () => {
  const app = oldRepo(box);
  WRITERS.codex(app, [
    'Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nadded',
  ]);
  assert.deepEqual(await found(app, 'added'), []);
});

test('gemini: a notice that is stored with the last prompt is no new turn', async () => {
  const app = oldRepo(box);
  const notice = { ...geminiPrompt('System: Potential loop detected.'), displayContent: [{ text: 'Go' }] };
  geminiSession(box, app, { lines: [geminiPrompt('Go'), notice] });
  assert.equal((await box.json(['show'], { cwd: app })).turns, 1);
});

for (const [agent, texts, title = 'tidy the module'] of PROMPTS) {
  test(`${agent}: of ${JSON.stringify(texts[0].slice(0, 36))}, only what the user typed counts`, async () => {
    const app = oldRepo(box);
    WRITERS[agent](app, texts);
    const [typed, added] = [await found(app, 'tidy'), await found(app, 'added')];
    assert.deepEqual([typed.map((session) => session.title), added], [[title], []]);
  });
}

test('lines that cannot be read are counted in one note', async () => {
  const app = oldRepo(box);
  for (const prompt of ['Retry uploads', 'Something else']) {
    const talk = talkIn(box, app);
    talk.ask(prompt);
    talk.append('{"type":"user","message":{"content":"Retry upl\n');
  }
  const { stderr } = await box.rootbound(['sessions', 'uploads'], { cwd: app });
  assert.deepEqual(stderr.match(/\d+ lines? could not be read/g), ['2 lines could not be read']);
});
