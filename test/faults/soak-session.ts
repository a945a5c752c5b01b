// One of the soak's sessions: what it can do, and what the model says must then be true.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { connect, textOf } from '../mcp/proxy/connect.ts';
import { killedAt } from '../support/kill.ts';
import { cli, repository, type Sandbox } from '../support/sandbox.ts';
import { claudeMessage, claudeSession, jsonLines } from '../support/stores.ts';

export interface World {
  box: Sandbox;
  main: string;
  /** Every conversation so far: the bytes that its transcript must start with, and where it must end up. */
  conversations: Map<string, { text: string; home: string }>;
  commits: Map<string, string>;
  proxies: ReturnType<typeof connect>[];
  /** git itself cannot add and remove worktrees side by side. */
  oneAtATime<T>(work: () => Promise<T>): Promise<T>;
  count(what: string): void;
}

export const startProxy = ({ box, main }: World) =>
  connect(box, main, {
    server: [process.execPath, join(import.meta.dirname, 'soak-server.mjs'), box.path('paid')],
    timeoutMs: 3_600_000,
  });

export function createSession(world: World, lane: number, random: (below: number) => number) {
  const { box, main } = world;
  const client = box.start('cat', [], { timeoutMs: 3_600_000 }).child;
  let session: ReturnType<typeof claudeSession>;
  let bills = 0;

  /** One process in five is killed, at a moment of its work that the seed picks. */
  async function risky(args: string[], options = {}) {
    const killer = killedAt(1 + random(8)).env;
    const result = await box.run(process.execPath, args, {
      ...options,
      env: { CLAUDE_PID: String(process.pid), ...(random(5) === 0 && killer) },
    });
    if (result.signal) world.count('kills');
    return result;
  }

  async function hook(name: string, fields = {}) {
    const input = JSON.stringify({
      session_id: session.id,
      cwd: session.cwd,
      transcript_path: session.transcript,
      ...fields,
    });
    for (;;) {
      const { signal, stdout, stderr } = await risky([join(repository, 'dist/hooks', `${name}.cjs`)], {
        input,
      });
      if (signal) continue;
      assert.equal(stderr, '');
      return assert.match(JSON.parse(stdout || '{}').systemMessage ?? 'came home', /^[^\n]*came home[^\n]*$/);
    }
  }

  async function git(cwd: string, args: string[], env = {}) {
    const { status, stdout, stderr } = await box.run('git', args, { cwd, env });
    assert.ok(status === 0 && !stderr.includes('rootbound'), stderr);
    return stdout.trim();
  }

  async function begin() {
    const cwd = join(random(2) ? box.dir : join(main, 'trees'), `tree-${randomUUID().slice(0, 8)}`);
    await world.oneAtATime(() => git(main, ['worktree', 'add', '--quiet', cwd]));
    const id = randomUUID();
    box.write(join(box.config, 'sessions', `${client.pid}.json`), JSON.stringify({ sessionId: id, cwd }));
    session = claudeSession(box, cwd, { id });
    world.conversations.set(id, { text: box.read(session.transcript), home: cwd });
    await hook('session-start');
  }

  function talk() {
    const line = jsonLines([claudeMessage(session.id, session.cwd, randomUUID())]);
    assert.ok(fs.existsSync(session.transcript), 'a live transcript stays where it is');
    fs.appendFileSync(session.transcript, line);
    world.conversations.get(session.id).text += line;
  }

  /** A third of the calls come from a subagent in the main checkout, and all reuse a few ids, as gateways do. */
  async function call(name: string, input: object, id: string, fromSubagent: boolean) {
    const [cwd, index] = [fromSubagent ? main : session.cwd, lane % world.proxies.length];
    const caller = fromSubagent ? { cwd, agent_id: 'helper' } : {};
    await hook('pre-tool-use', {
      ...caller,
      tool_name: `mcp__soak__${name}`,
      tool_use_id: id,
      tool_input: input,
    });
    const started = world.proxies[index];
    const params = { name, arguments: input, _meta: { 'claudecode/toolUseId': id } };
    // A proxy that was killed gives no answer.
    const answer = await started.then((proxy) => proxy.request('tools/call', params)).catch(() => undefined);
    if (!answer || answer.error || answer.result.isError) return world.count(`${name} refused`);
    assert.equal(answer.result.content[0].text, cwd, textOf(answer.result));
    world.count(name);
  }

  const actions = {
    route: () => call('where', { unique: randomUUID() }, `call_${random(3)}`, random(3) === 0),
    async pay() {
      const [input, id] = [{ bill: `${lane}-${bills++}`, die: random(4) === 0 }, `toolu_${randomUUID()}`];
      await call('pay', input, id, false);
      // The client runs a repeated id again, and after a crash the model retries under a new one.
      await call('pay', input, input.die ? `toolu_${randomUUID()}` : id, false);
    },
    async once() {
      const key = `key-${random(12)}`;
      const { status, signal } = await risky([cli, 'once', key, '--', 'sh', '-c', 'echo "$0" >> paid', key]);
      assert.ok(signal || status === 0 || status === 75, `once exited with ${status}`);
    },
    async commit() {
      await git(session.cwd, ['commit', '--quiet', '--allow-empty', '--message', randomUUID()], {
        CLAUDE_CODE_SESSION_ID: session.id,
      });
      world.commits.set(await git(session.cwd, ['rev-parse', 'HEAD']), session.id);
    },
    async moveOn() {
      await world.oneAtATime(() => git(main, ['worktree', 'remove', '--force', session.cwd]));
      await hook('session-end');
      talk();
      world.conversations.get(session.id).home = main;
      await begin();
    },
    async prune() {
      const { status, signal, stderr } = await risky([cli, 'prune']);
      assert.ok(signal || status === 0, stderr);
    },
    async killProxy() {
      const index = random(world.proxies.length);
      const doomed = world.proxies[index];
      world.proxies[index] = startProxy(world);
      (await doomed).child.kill('SIGKILL');
    },
  };
  const weighted = [
    ...Object.values(actions),
    actions.route,
    actions.route,
    actions.pay,
    actions.commit,
    actions.moveOn,
  ];

  return async (steps: number) => {
    await begin();
    for (let step = 0; step < steps; step++) {
      talk();
      await weighted[random(weighted.length)]();
    }
    client.stdin.end();
  };
}
