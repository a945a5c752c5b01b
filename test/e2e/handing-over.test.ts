// `resume --in` and `show` with the real clients: each is the source once, and the target once.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { shellCommand } from '../../lib/system/text.ts';
import { codexPrompt, codexThread, talkIn } from '../sessions/support.ts';
import { bash, claudeEnv, claudeProgram, runClaude } from '../support/claude.ts';
import { trustCodexHooks } from '../support/codex-trust.ts';
import { codexProgram, runCodex } from '../support/codex.ts';
import { startEventApi } from '../support/event-api.ts';
import { geminiProgram, geminiSettings, runGemini } from '../support/gemini.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { opencodeEnv, opencodeProgram, runOpencode } from '../support/opencode.ts';
import { piProgram, runPi } from '../support/pi.ts';
import { cli, createSandbox, eventually, type Sandbox } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const PROGRAMS = {
  claude: [claudeProgram],
  codex: [process.execPath, codexProgram],
  pi: [process.execPath, piProgram],
  gemini: [process.execPath, geminiProgram],
  opencode: [opencodeProgram],
};
type Client = keyof typeof PROGRAMS;
const CLIENTS = Object.keys(PROGRAMS) as Client[];

/** One turn in which the model runs one command. */
const TURNS = {
  claude: (box, { command, ...turn }) => runClaude(box, { ...turn, steps: [bash(command)] }),
  codex: (box, turn) =>
    runCodex(box, {
      ...turn,
      through: turn.through && [...turn.through, 'exec'],
      sandbox: 'danger-full-access',
    }),
  pi: runPi,
  gemini: runGemini,
  opencode: (box, turn) => runOpencode(box, { ...turn, through: turn.through && [...turn.through, 'run'] }),
};

/** Puts a client on PATH, behind a script that notes its command line. */
function install(box: Sandbox, client: Client) {
  const script = `#!/bin/sh\necho "$*" >>${box.path('words')}\nexec ${shellCommand(PROGRAMS[client])} "$@"\n`;
  box.write(`clients/${client}`, script, 0o755);
  box.env.PATH = `${box.path('clients')}:${box.env.PATH}`;
  box.write('home/.gemini/settings.json', JSON.stringify(geminiSettings));
  box.write('home/.codex/config.toml', '');
}

for (const [index, source] of CLIENTS.entries()) {
  const target = CLIENTS[(index + 1) % CLIENTS.length];

  test(`from ${source} to ${target}`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    const tree = box.worktree(app, 'fix');
    install(box, target);
    await box.ok(['init', '--agent', target], { cwd: app });
    if (target === 'codex') await trustCodexHooks(box, tree);
    const command = 'cat > retry.js <<END\nconst attemptsAllowed = 3;\nEND';
    await TURNS[source](box, { cwd: tree, prompt: 'Retry on the zeppelin', command });
    const shown = await box.json(['show', 'zeppelin', '--full'], { cwd: app });
    const stored = () =>
      source === 'opencode'
        ? box.ok(['show', shown.id, '--json', '--full'], { cwd: app })
        : box.read(shown.transcript);
    const before = await stored();

    await t.test('show has the prompt, the command, the answer and the file', () =>
      assert.deepEqual(
        [
          shown.agent,
          shown.checkout,
          shown.files,
          shown.entries.map(({ text }) => text.replace(/ \[\[.*/, '')),
        ],
        [source, tree, ['retry.js'], ['Retry on the zeppelin', command, 'done']],
      ),
    );
    await t.test('why knows what the command wrote', async () => {
      const { sessions } = await box.json(['why', 'retry.js:1'], { cwd: tree });
      assert.deepEqual(
        sessions.map(({ id }) => id),
        [shown.id],
      );
    });

    const run = await TURNS[target](box, {
      cwd: app,
      command: `cd ${app} && echo x > stray.txt`,
      through: [process.execPath, cli, 'resume', shown.id, '--in', target, '--'],
    });

    await t.test('the model gets the task, the state and the command for the rest', () => {
      for (const text of ['Retry on the zeppelin', '?? retry.js', `show ${shown.id}`])
        assert.ok(run.sent(text), `${text}\n${run.stderr}`);
    });
    await t.test('the command line has nothing of it', () =>
      assert.doesNotMatch(box.read('words'), /zeppelin/),
    );
    await t.test('the new session is bound to the worktree', () =>
      assert.deepEqual(
        [run.sent(`works in the worktree ${tree}`), fs.existsSync(join(app, 'stray.txt'))],
        [true, false],
      ),
    );
    await t.test('the first session is untouched', async () => assert.equal(await stored(), before));
    await t.test('its words still find it alone', async () => {
      const found = await box.json(['sessions', 'zeppelin'], { cwd: app });
      assert.deepEqual(
        found.map(({ id }) => id),
        [shown.id],
      );
    });
  });
}

/** Sets a client up to start in a terminal with no dialog, and gives its environment. */
const SET_UPS = {
  claude(box, app, url) {
    const projects = { [app]: { hasTrustDialogAccepted: true } };
    const state = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ['dummy-key'] },
      projects,
    };
    box.write('home/.claude.json', JSON.stringify(state));
    box.write('home/.claude/settings.json', JSON.stringify({ permissions: { defaultMode: 'default' } }));
    return claudeEnv(box, url);
  },
  codex(box, app, url) {
    box.write(
      'home/.codex/config.toml',
      `model = "model"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${url}", wire_api = "responses", env_key = "DUMMY_KEY" }
sandbox_mode = "read-only"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
projects."${app}".trust_level = "trusted"
`,
    );
    return { DUMMY_KEY: 'dummy-key' };
  },
  pi(box, _, baseUrl) {
    const scripted = { baseUrl, api: 'openai-completions', apiKey: 'dummy-key', models: [{ id: 'model' }] };
    box.write('home/.pi/agent/models.json', JSON.stringify({ providers: { scripted } }));
    return { PI_OFFLINE: '1' };
  },
  gemini: (_box, _app, url) => ({
    GEMINI_API_KEY: 'dummy-key',
    GEMINI_MODEL: 'gemini-2.5-flash',
    GOOGLE_GEMINI_BASE_URL: new URL(url).origin,
    METADATA_SERVER_DETECTION: 'none',
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  }),
  opencode: (_box, _app, url) => opencodeEnv(url),
};

/** Codex attaches no file, so its model reads the one that the prompt names. */
function readingTheFile(body) {
  const [, file] = /read all of (\S+\.md)/.exec(JSON.stringify(body.input ?? '')) ?? [];
  if (!file || body.input.at(-1).output) return [];
  const input = JSON.stringify({ cmd: `cat ${file}`, login: false });
  const item = { type: 'function_call', name: 'exec_command', call_id: 'read', arguments: input };
  return [
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: 'one' } },
  ];
}

for (const target of CLIENTS) {
  test(`in a terminal, the model of ${target} gets all of a long hand-over`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    install(box, target);
    const answer = `${'A line of an answer that goes on for a while.\n'.repeat(150)}MIDDLE-OF-IT\n${'and on '.repeat(1000)}LAST-WORDS`;
    const task = `Retry on the zeppelin\n${'and more\n'.repeat(400)}`;
    const talk = target === 'claude' ? undefined : talkIn(box, app);
    talk?.ask(task);
    talk?.ask('Explain');
    talk?.answer(answer);
    const said = { type: 'message', role: 'assistant', content: [{ text: answer }] };
    if (!talk) codexThread(box, app, [codexPrompt(task), codexPrompt('Explain'), said]);
    const api = await (target === 'claude' ? startMessagesApi({}) : startEventApi(readingTheFile));
    t.after(() => api.close());
    const env = SET_UPS[target](box, app, api.url);
    const isSent = (text: string) => JSON.stringify(api.requests).includes(text);
    await inTerminal(box, [process.execPath, cli, 'resume', '--in', target], { cwd: app, env }, async () => {
      await eventually(() => isSent('zeppelin'), 'the hand-over to reach the model', 120_000);
      assert.deepEqual(['MIDDLE-OF-IT', 'LAST-WORDS', 'This prints all 2 turns'].map(isSent), [
        true,
        true,
        true,
      ]);
    });
  });
}
