import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { claudeEnv, claudeProgram } from '../support/claude.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const [TRUST_DIALOG, PROMPT] = [/trust this folder/, /\? for shortcuts/];

test("the interactive client's trust, prompt history and picker survive a move, which a plain mv loses", async (t) => {
  const box = createSandbox(t);
  const api = await startMessagesApi({ main: ['Pelicans it is'] });
  t.after(() => api.close());
  const [app, shop, plain] = [box.repo('app'), box.path('shop'), box.path('plain')];
  const state = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ['dummy-key'] } };
  box.write('home/.claude.json', JSON.stringify(state));
  await box.ok(['init'], { cwd: app });
  const open = (cwd: string, use) =>
    inTerminal(
      box,
      [claudeProgram, '--permission-mode', 'manual'],
      { cwd, env: claudeEnv(box, api.url) },
      use,
    );

  await open(app, async ({ typeAt, shows }) => {
    // The dialog turns down an answer that comes too soon, and starts over.
    await eventually(async () => {
      const screen = await shows(/❯/);
      await typeAt(/❯/, ...(screen.includes('❯ No') ? ['Down'] : screen.includes('❯ Yes') ? ['Enter'] : []));
      await delay(1000);
      return PROMPT.test(screen);
    }, 'the folder to be trusted');
    await typeAt(PROMPT, 'Name the release [[script:main]]');
    await typeAt(/Name the release/, 'Enter');
    await shows(/Pelicans it is/);
  });

  await box.ok(['mv', app, shop]);
  await open(shop, async ({ typeAt, shows }) => {
    assert.doesNotMatch(await shows(PROMPT), /Name the release/);
    await typeAt(PROMPT, 'Up');
    await typeAt(/Name the release/, 'C-u');
    await typeAt(PROMPT, '/resume');
    await typeAt(/Resume a/, 'Enter');
    await typeAt(/Name the release.*\n.* · main · /, 'Enter');
    await shows(/Pelicans it is/);
  });

  fs.renameSync(shop, plain);
  await open(plain, ({ shows }) => shows(TRUST_DIALOG));
});
