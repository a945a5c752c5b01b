import assert from 'node:assert/strict';
import { test } from 'node:test';
import { trustCodexHooks } from '../support/codex-trust.ts';
import { runCodex } from '../support/codex.ts';
import { geminiSettings, runGemini } from '../support/gemini.ts';
import { guardStory, isVetoed, vetoingCommand } from '../support/guarded.ts';
import { runOpencode } from '../support/opencode.ts';
import { piProgram, runPi } from '../support/pi.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';

const patch = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const adding = (file: string) => patch(`*** Add File: ${file}`, '+x');
const moving = (file: string) =>
  patch('*** Update File: README.md', `*** Move to: ${file}`, '@@', '-main', '+x');

const ownHook = (matcher: string, vetoed: string) => [
  { matcher, hooks: [{ type: 'command', command: vetoingCommand(vetoed) }] },
];

const codexShell = (cmd: string, workdir?: string) => ({
  name: 'exec_command',
  input: { cmd, workdir, login: false },
});

test('Codex', (t) =>
  guardStory(t, {
    agent: 'codex',
    files: (vetoed) => ({
      '.codex/hooks.json': JSON.stringify(
        { hooks: { PreToolUse: ownHook('Bash', vetoed) } },
        undefined,
        '\t',
      ),
      '.codex/config.toml': '# My settings\n',
    }),
    async afterInit(box, cwd) {
      assert.equal(box.read('home/.codex/config.toml'), '# My settings\n');
      const { status, stdout } = await box.rootbound(['status', '--check'], { cwd });
      assert.equal(status, 1);
      assert.match(stdout, /Codex skips (\d+) of rootbound's \1 hooks until you trust them/);
      await trustCodexHooks(box, cwd);
    },
    shell: codexShell,
    edits: (file) => [
      { name: 'apply_patch', input: adding(file) },
      { name: 'apply_patch', input: moving(file) },
      codexShell(`apply_patch <<'EOF'\n${adding(file)}\nEOF`),
    ],
    takesFolder: true,
    linksCommits: true,
    run: (box, turn) => runCodex(box, { ...turn, sandbox: 'danger-full-access', args: ['-m', 'gpt-5.5'] }),
  }));

test('Gemini CLI', (t) =>
  guardStory(t, {
    agent: 'gemini',
    files: (vetoed) => ({
      '.gemini/settings.json': `// My settings
${JSON.stringify(geminiSettings, undefined, 2).slice(0, -2)},
  "hooks": {
    "BeforeTool": ${JSON.stringify(ownHook('run_shell_command', vetoed)).slice(0, -1)} // mine, and first
    ],
    "AfterTool": [/* none yet */]
  } // last
}
`,
    }),
    shell: (command, dir_path) => ({ name: 'run_shell_command', input: { command, dir_path } }),
    edits: (file_path) => [
      { name: 'write_file', input: { file_path, content: 'x' } },
      { name: 'replace', input: { file_path, instruction: 'Write it', old_string: '', new_string: 'x' } },
    ],
    takesFolder: true,
    linksCommits: false,
    async run(box, turn) {
      // By itself, the client would refuse an edit outside its workspace.
      const run = await runGemini(box, { ...turn, args: [`--include-directories=${turn.main}`] });
      return { stderr: run.stderr, results: run.results.map((result) => JSON.stringify(result)) };
    },
  }));

test('OpenCode', (t) =>
  guardStory(t, {
    agent: 'opencode',
    files: (vetoed) => ({
      '.config/opencode/opencode.jsonc':
        '{\n  // My settings\n  "$schema": "https://opencode.ai/config.json",\n}\n',
      ...Object.fromEntries(
        // Whichever way they are sorted, one of these runs after rootbound's.
        ['a', 'z'].map((name) => [
          `.config/opencode/plugins/${name}.js`,
          `import fs from 'node:fs';
export const Mine = async () => ({
  'tool.execute.before': async ({ callID }, { args }) => {
    if (globalThis.seen !== callID) globalThis.seen = callID;
    else if (${isVetoed(vetoed, 'args.command')}) throw new Error('Not yet');
  },
});`,
        ]),
      ),
    }),
    shell: (command, workdir) => ({ name: 'bash', input: { command, workdir, description: 'A command' } }),
    edits: (filePath) => [
      { name: 'write', input: { filePath, content: 'x' } },
      { name: 'edit', input: { filePath, oldString: '', newString: 'x' } },
    ],
    takesFolder: true,
    linksCommits: true,
    run: (box, turn) => runOpencode(box, { ...turn, args: ['--auto'] }),
  }));

for (const [name, through] of Object.entries({
  '@mariozechner': [process.execPath, piProgram],
  '@earendil-works': [toolProgram('node'), toolPackage('@earendil-works/pi-coding-agent/dist/bundle/cli.js')],
})) {
  test(`pi of ${name}`, (t) =>
    guardStory(t, {
      agent: 'pi',
      files: (vetoed) => ({
        '.pi/agent/extensions/zz.ts': `// My extension
import fs from 'node:fs';
export default (pi) =>
  pi.on('tool_call', ({ input }) => (${isVetoed(vetoed, 'input.command')} ? { block: true, reason: 'Not yet' } : undefined));`,
      }),
      shell: (command) => ({ name: 'bash', input: { command } }),
      edits: (path) => [
        { name: 'write', input: { path, content: 'x' } },
        { name: 'edit', input: { path: `@${path}`, edits: [{ oldText: 'x', newText: 'y' }] } },
      ],
      takesFolder: false,
      linksCommits: true,
      run: (box, turn) => runPi(box, { ...turn, through }),
    }));
}
