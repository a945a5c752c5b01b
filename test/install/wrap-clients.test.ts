import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { createSandbox } from '../support/sandbox.ts';
import { launcher } from './support.ts';

const wordsOf = ({ command, args = [] }) => [command, args].flat();

/** Each text has the servers `a`, which runs `server DIR`, and `b`, which runs `bare`. */
const CLIENTS = {
  codex: {
    user: 'home/.codex/config.toml',
    project: '.codex/config.toml',
    read: (text) => parseToml(text.replace('\uFEFF', '')).mcp_servers,
    texts: [
      `# Mine\n[mcp_servers.a] # first\ncommand = 'server'\nargs = [\n  # where\n  'DIR',\n]\n\n[mcp_servers."b"]\n  command = "bare" # none\n`,
      `notes = """\n[mcp_servers.a]\ncommand = "x"\n"""\n[mcp_servers]\na = { args = ["DIR"], command = "server" }\nb = { command = "bare" }`,
      `mcp_servers.a.command = "server"\nmcp_servers.a.args = ["DIR"]\nmcp_servers.b.command = "bare"\nmcp_servers.b.args = []\n`,
    ],
  },
  gemini: {
    user: 'home/.gemini/settings.json',
    project: '.gemini/settings.json',
    read: (text) => parseJsonc(text.replace('\uFEFF', '')).mcpServers,
    texts: [
      `// Mine\n{\n\t"mcpServers": {\n\t\t"a": { "command": "server", "args": [/* where */ "DIR"] },\n\t\t"b": {\n\t\t\t"command": "bare" // none\n\t\t}\n\t}\n}\n`,
    ],
  },
  pi: {
    user: 'home/.pi/agent/mcp.json',
    project: '.pi/mcp.json',
    read: (text) => JSON.parse(text.replace('\uFEFF', '')).mcpServers,
    texts: [
      `{\n  "mcpServers": {\n    "a": { "command": "server", "args": ["DIR"] },\n    "b": { "command": "bare" }\n  }\n}\n`,
    ],
  },
  opencode: {
    user: 'home/.config/opencode/opencode.jsonc',
    project: 'opencode.json',
    read: (text) => parseJsonc(text.replace('\uFEFF', '')).mcp,
    texts: [
      `{\n  "mcp": { // Mine\n    "a": { "type": "local", "command": [\n      "server", // it\n      "DIR",\n    ] },\n    "b": { "type": "local", "command": ["bare"] },\n  },\n}`,
    ],
  },
};

for (const [agent, { user, project, read, texts }] of Object.entries(CLIENTS)) {
  const chosen = ['--agent', agent];

  test(`${agent}: wrap keeps the comments, and unwrap and uninstall give back the bytes`, async (t) => {
    const box = createSandbox(t);
    const cwd = box.repo('app');
    const comments = (text: string) => text.match(/(#|\/\/|\/\*) \w+/g);
    for (const before of [...texts, `\uFEFF${texts[0].replaceAll('\n', '\r\n')}`]) {
      box.write(user, before);
      await box.ok(['wrap', '--all', ...chosen], { cwd });
      const wrapped = box.read(user);
      assert.deepEqual(Object.values(read(wrapped)).map(wordsOf), [
        [launcher(box), 'mcp', '--', 'server', 'DIR'],
        [launcher(box), 'mcp', '--', 'bare'],
      ]);
      assert.deepEqual(comments(wrapped), comments(before));
      await box.ok(['unwrap', 'a', ...chosen], { cwd });
      await box.ok(['uninstall'], { cwd });
      assert.equal(box.read(user), before);
    }
  });

  test(`${agent}: a tracked file is named and left alone, and an untracked one is wrapped and follows a move`, async (t) => {
    const box = createSandbox(t);
    const text = texts[0].replace('DIR', box.path('app'));
    const cwd = box.repo('app', { [project]: text });
    assert.match((await box.rootbound(['wrap', 'a'], { cwd })).stderr, /add --agent/);
    await box.ok(['init', ...chosen], { cwd });
    assert.match((await box.rootbound(['wrap', 'a'], { cwd })).stderr, /which git tracks/);
    assert.equal(box.read(`app/${project}`), text);

    box.git(cwd, 'rm', '--quiet', '--cached', project);
    await box.ok(['wrap', 'a'], { cwd });
    await box.ok(['mv', 'app', 'shop']);
    const { findings } = await box.json(['status', '-C', 'shop']);
    assert.deepEqual(
      findings.filter(({ topic }) => topic === 'servers').map(({ message }) => message),
      [`a (${agent}) is wrapped (local scope).`, `b (${agent}) is not wrapped.`],
    );
    await box.ok(['uninstall']);
    assert.equal(box.read(`shop/${project}`), texts[0].replace('DIR', box.path('shop')));
  });

  test(`${agent}: a user's server follows a move and its undo, and a copy only names it`, async (t) => {
    const box = createSandbox(t);
    const pointing = (folder: string) => texts[0].replace('DIR', box.path(folder, 'tools'));
    box.repo('app');
    box.write(user, pointing('app'));
    assert.ok((await box.ok(['cp', 'app', 'copy'])).includes(user));
    assert.equal(box.read(user), pointing('app'));
    assert.doesNotMatch(await box.ok(['mv', 'app', 'shop']), /still names/);
    assert.equal(box.read(user), pointing('shop'));
    await box.ok(['undo', '-C', 'shop']);
    assert.equal(box.read(user), pointing('app'));
  });

  test(`${agent}: a file that does not parse is named with its line, and left alone`, async (t) => {
    const box = createSandbox(t);
    const broken = texts[0].replace(/["']bare"/, 'bare"');
    box.write(user, broken);
    const { stderr } = await box.rootbound(['wrap', '--all', ...chosen], { cwd: box.repo('app') });
    assert.match(stderr, new RegExp(`${user} is not valid[^]* line \\d`));
    assert.equal(box.read(user), broken);
  });
}
