// Whatever a user has done to a project with plain commands, one carry puts it right, and `undo` takes that back.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { runCarry } from '../../lib/carry/engine.ts';
import { project } from '../../lib/carry/steps/project/index.ts';
import { undoCarry } from '../../lib/carry/undo.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { projectSessions } from '../../lib/sessions/find.ts';
import { registerSession } from '../../lib/sessions/register.ts';
import { seeded } from '../support/property.ts';
import { createSandbox, fingerprint, type Sandbox } from '../support/sandbox.ts';
import { claudeProjects, SESSIONS, slugPath, userFiles, writeClaudeState } from '../support/stores.ts';

function user(box: Sandbox) {
  const state = {
    main: box.repo('p0'),
    agents: [] as string[],
    far: 0,
    memories: [],
    servers: [] as string[],
    originals: {},
  };
  let first = state.main;
  let count = 0;
  const carry = () =>
    runCarry(project, { ...request(), kind: 'repair', from: undefined, retired: false, command: ['carry'] });
  const request = () => ({ root: box.root, cwd: state.main, apply: true, progress() {}, warn: assert.fail });
  function talk(cwd: string, agent = 'claude') {
    const session = SESSIONS[agent](box, cwd);
    registerSession(box.root, { ...session, agent });
    state.agents.push(agent);
  }
  function inWorktree(path: string, remove: boolean) {
    const staysFar = !remove && !path.startsWith(`${state.main}/`);
    talk(box.worktree(state.main, path), staysFar ? 'claude' : Object.keys(SESSIONS)[count % 3]);
    if (staysFar) state.far++;
    if (remove) box.git(state.main, 'worktree', 'remove', path);
  }
  function moveTo(path: string) {
    fs.renameSync(state.main, path);
    state.main = path;
  }
  writeClaudeState(box, {});
  talk(state.main);
  const actions = {
    claude: () => talk(state.main),
    pi: () => talk(state.main, 'pi'),
    codex: () => talk(state.main, 'codex'),
    remember() {
      talk(state.main);
      const text = `fact ${++count}\n`;
      for (const name of ['MEMORY.md', 'topics/a.md']) {
        const file = slugPath(box, state.main, 'memory', name);
        box.write(file, (fs.existsSync(file) ? box.read(file) : '') + text);
      }
      state.memories.push(text);
    },
    addServer() {
      talk(state.main);
      const [projects, name] = [claudeProjects(box), `server${++count}`];
      const mcpServers = { ...projects[state.main]?.mcpServers, [name]: { command: name } };
      writeClaudeState(box, { ...projects, [state.main]: { mcpServers } });
      state.servers.push(name);
    },
    nestedWorktree: () => inWorktree(join(state.main, `trees/w${++count}`), false),
    farWorktree: () => inWorktree(box.path(`far${++count}`), false),
    removedNested: () => inWorktree(join(state.main, `trees/w${++count}`), true),
    removedFar: () => inWorktree(box.path(`far${++count}`), true),
    move: () => moveTo(box.path(`p${++count}`)),
    moveBack: () => carry().then(() => moveTo(first)),
    async copy() {
      await carry();
      const transcripts = projectSessions(box.root, findProject(state.main)).map(
        ({ transcript }) => transcript,
      );
      for (const path of [state.main, ...transcripts]) state.originals[path] = fingerprint(path);
      // Worktrees outside the original stay its own.
      for (; state.far > 0; state.far--) state.agents.splice(state.agents.indexOf('claude'), 1);
      first = box.path(`p${++count}`);
      fs.cpSync(state.main, first, { recursive: true });
      state.main = first;
    },
    async rootboundMv() {
      const [from, to] = [state.main, box.path(`p${++count}`)];
      await runCarry(project, { ...request(), cwd: to, from, kind: 'move', command: ['mv', from, to] });
      state.main = to;
    },
    carry,
  };
  return { state, actions, request };
}

const ACTIONS =
  'claude pi codex remember remember addServer nestedWorktree farWorktree removedNested removedFar move move move moveBack copy copy rootboundMv carry';

async function check(history: string[]) {
  const box = createSandbox();
  try {
    const { state, actions, request } = user(box);
    for (const name of history) await actions[name]();
    // The order of its keys may differ.
    const snapshot = () => ({ ...userFiles(box), 'home/.claude.json': claudeProjects(box) });
    const before = snapshot();
    const { changed } = await actions.carry();
    assert.equal((await actions.carry()).changed, 0);

    const sessions = projectSessions(box.root, findProject(state.main));
    assert.deepEqual(sessions.map(({ agent }) => agent).sort(), state.agents.toSorted());
    for (const [path, was] of Object.entries(state.originals)) assert.deepEqual(fingerprint(path), was, path);
    for (const { cwd } of sessions) assert.equal(findProject(cwd).path, state.main);
    for (const { cwd } of sessions) assert.equal(box.git(cwd, 'rev-parse', '--show-toplevel'), cwd);
    const memory = slugPath(box, state.main, 'memory');
    const kept = Object.keys(userFiles(box)).filter((name) => box.path(name).startsWith(`${memory}/`));
    const remembered = kept.map(box.read).join('');
    for (const text of state.memories) assert.equal(remembered.split(text).length - 1, 2, text);
    assert.deepEqual(
      Object.keys(claudeProjects(box)[state.main]?.mcpServers ?? {}).sort(),
      state.servers.toSorted(),
    );

    if (changed === 0) return;

    await undoCarry(request());
    assert.deepEqual(snapshot(), before);
  } finally {
    box.remove();
  }
}

test('two memories and two entries on their way to one place are all kept', () =>
  check(['remember', 'addServer', 'move', 'remember', 'addServer', 'move']));

test('a worktree that was added to a copy before its carry stays its own', () =>
  check(['farWorktree', 'copy', 'farWorktree']));

test('any history of moves, copies, worktrees and sessions is put right by one carry', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...ACTIONS.split(' ')), { minLength: 4, maxLength: 10 }),
      check,
    ),
    seeded(25),
  ));
