// A scratch home with an environment built from nothing. Everything a test starts, it starts through here.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { openRoot } from '../../lib/store/root.ts';

export const repository = join(import.meta.dirname, '..', '..');
export const cli = join(repository, 'bin', 'rootbound');

export interface RunOptions {
  cwd?: string;
  /** Added to the sandbox's environment. Undefined removes a variable. */
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  timeoutMs?: number;
}

export type Sandbox = ReturnType<typeof createSandbox>;

/** Give it the test's context, and it is removed when the test ends. */
export function createSandbox(test?: { after(cleanUp: () => void): void }, prefix = 'rb-') {
  assert.ok(process.env.TEST_ISOLATED, 'Run tests with `npm test -- PATH`, which isolates them.');
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), prefix)));
  const home = join(dir, 'home');
  const config = join(home, '.claude');
  for (const folder of [config, join(dir, 'tmp')]) fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n' +
      // A current git goes on with its maintenance after a commit has returned, and tests compare folders.
      '[maintenance]\nauto = false\n',
  );
  const env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: join(dir, 'tmp'),
    SHELL: '/bin/bash',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const children = new Set<ReturnType<typeof spawn>>();
  const remove = () => {
    for (const child of children) child.kill('SIGKILL');
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  };
  test?.after(remove);

  /** Starts a program and leaves its standard input open. `done` resolves when it has ended. */
  function start(program: string, args: string[], options: RunOptions = {}) {
    const child = spawn(program, args, {
      cwd: options.cwd ?? dir,
      env: { ...env, ...options.env },
      timeout: options.timeoutMs ?? 180_000,
      killSignal: 'SIGKILL',
    });
    children.add(child);
    const output = { stdout: '', stderr: '' };
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (data) => (output.stdout += data));
    child.stderr.setEncoding('utf8').on('data', (data) => (output.stderr += data));
    const done = new Promise<{
      status: number | null;
      signal: string | null;
      stdout: string;
      stderr: string;
    }>((settle, reject) => {
      child.on('error', reject).on('close', (status, signal) => {
        children.delete(child);
        settle({ status, signal, ...output });
      });
    });
    return { child, done, output };
  }

  function run(program: string, args: string[], options: RunOptions = {}) {
    const { child, done } = start(program, args, options);
    child.stdin.end(options.input);
    return done;
  }

  const rootbound = (args: string[], options?: RunOptions) => run(process.execPath, [cli, ...args], options);

  /** Runs rootbound, expects status 0, and gives what it printed. */
  async function ok(args: string[], options?: RunOptions) {
    const result = await rootbound(args, options);
    assert.equal(result.status, 0, `rootbound ${args.join(' ')}\n${result.stdout}${result.stderr}`);
    return result.stdout;
  }

  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

  function write(path: string, content: string | Buffer, mode?: number) {
    const file = resolve(dir, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode });
    return file;
  }

  function folder(path: string) {
    fs.mkdirSync(resolve(dir, path), { recursive: true });
    return resolve(dir, path);
  }

  return {
    dir,
    home,
    /** Claude Code's config folder, which is the default root. */
    config,
    env,
    root: openRoot({ env }),
    remove,
    start,
    run,
    rootbound,
    ok,
    git,
    write,
    folder,
    path: (...names: string[]) => resolve(dir, ...names),
    read: (path: string) => fs.readFileSync(resolve(dir, path), 'utf8'),
    json: async (args: string[], options?: RunOptions) => JSON.parse(await ok([...args, '--json'], options)),

    /** A repository with one commit. */
    repo(path: string, files: Record<string, string> = { 'README.md': 'main\n' }) {
      const top = folder(path);
      git(top, 'init', '--quiet');
      for (const [name, content] of Object.entries(files)) write(join(top, name), content);
      git(top, 'add', '--all');
      git(top, 'commit', '--quiet', '--message', 'First');
      return top;
    },

    worktree(main: string, path: string) {
      git(main, 'worktree', 'add', '--quiet', resolve(dir, path));
      return resolve(dir, path);
    },

    /** Runs a built hook script as Claude Code would. `reply` is its JSON output. */
    async hook(name: string, payload: object, options: RunOptions & { args?: string[] } = {}) {
      const script = join(repository, 'dist', 'hooks', `${name}.cjs`);
      const result = await run(process.execPath, [script, ...(options.args ?? [])], {
        input: JSON.stringify(payload),
        ...options,
      });
      return { ...result, reply: JSON.parse(result.stdout || '{}') };
    },
  };
}

/** Every file and symlink under a folder, with its mode and a digest, for checking that nothing changed. */
export function fingerprint(folder: string, skip = /^$/) {
  const entries: Record<string, string> = {};
  const visit = (name: string) => {
    const path = join(folder, name);
    const stats = fs.lstatSync(path);
    if (stats.isDirectory()) {
      for (const child of fs.readdirSync(path).sort())
        if (!skip.test(join(name, child))) visit(join(name, child));
    } else if (stats.isSymbolicLink()) entries[name] = `-> ${fs.readlinkSync(path)}`;
    else
      entries[name] =
        `${stats.mode.toString(8)} ${createHash('sha1').update(fs.readFileSync(path)).digest('hex')}`;
  };
  visit('.');
  return entries;
}

/** Waits for something that another process is about to do. */
export async function eventually<T>(check: () => T | Promise<T>, what: string, timeoutMs = 60_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline;) {
    const result = await check();
    if (result) return result;
    await new Promise((wake) => setTimeout(wake, 20));
  }
  return assert.fail(`Timed out waiting for ${what}.`);
}
