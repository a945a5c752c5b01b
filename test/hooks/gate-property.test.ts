// Random calls go to the gate, in one of the shells, and then to the hook behind it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { admitCommandEvent } from '../../lib/admission/command-event.ts';
import { checkoutsHolding } from '../../lib/admission/save-plan.ts';
import { admitToolEvent } from '../../lib/admission/tool-event.ts';
import { hookCodecs } from '../../lib/agents/hook-codecs.ts';
import { checkoutAt, findOutermostCheckout } from '../../lib/checkout/checkout.ts';
import { bindTo, endBinding } from '../../lib/guard/binding.ts';
import { noticeOfCheckout } from '../../lib/guard/borrowed/notice.ts';
import { markStartedOutside } from '../../lib/guard/claim.ts';
import { changedBy, touchedBy } from '../../lib/saves/marks.ts';
import { BUILTINS } from '../../lib/shell/builtins.ts';
import { GIT_READERS, SUBCOMMANDS } from '../../lib/shell/programs/git-subcommands.ts';
import { PROGRAMS } from '../../lib/shell/programs/index.ts';
import { PRINTERS } from '../../lib/shell/programs/printers.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { statePath } from '../../lib/store/root.ts';
import { seeded } from '../support/property.ts';
import { runningSession } from '../support/running.ts';
import { fingerprint } from '../support/sandbox.ts';
import { gateProject, passes, payloadOf, scriptFor, SHELLS } from './gate-project.ts';

/** Words are separated by spaces, and `_` is a space inside one. */
const oneOf = (words: string) =>
  fc.constantFrom(...words.split(' ').map((word) => word.replaceAll('_', ' ')));

const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight = 5) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });

/** A length of nothing, or one at which something crosses the limit. */
const padding = (limit) =>
  mostly(
    fc.constant(0),
    fc.oneof(fc.integer({ min: limit - 400, max: limit + 10 }), fc.constant(limit * 3)),
    7,
  );

const NAMES = oneOf(
  'src/a.txt src/a.txt new/b notes.md shared/a.txt link.md up/notes.md inner/x ../../notes.md ./x .git/HEAD a"b ' +
    '.rootbound.json settings .worktrees/w/src/a.txt .worktrees/w up main_src .. shared/ vendor/x',
);

function commands(paths: fc.Arbitrary<string>) {
  const quoted = fc.tuple(fc.oneof(NAMES, paths), oneOf('\' "')).map(([text, mark]) => mark + text + mark);
  const passing = oneOf(
    'ls cat echo grep_x git_log git_diff git_status pytest make make cd wc sed_-n_p find sort uniq go_test go_build ' +
      'cargo_test cargo_clippy npx_tsc gh_pr_view gh_api git_fetch git_branch mise_exec rtk',
  );
  const listed = fc.oneof(
    fc.constantFrom(...Object.keys({ ...BUILTINS, ...PRINTERS, ...PROGRAMS })),
    fc.constantFrom(...[...Object.keys(SUBCOMMANDS), ...GIT_READERS].map((verb) => `git ${verb}`)),
  );
  const disguised = oneOf(
    'rm touch tee sort_-o sed_-i_s/a/b/ sed_-nI_p git_reset_--hard git_stash git_stash_drop git_push g"i"t_pu\'sh\' ' +
      'git_-C_../.._reset git_-C_\'\'_stash_show git_log_--output git_diff_--out"put" cargo_publish make_deploy ' +
      'xargs_rm time_rm if_rm x=1_rm /bin/rm "rm" r\\m !_rm rootbound_bind_.. npx_rootbound_uninstall npx_rimraf ' +
      'rtk_git_stash rtk_"git"_stash mise_x_--_rm noglob_rm repeat_1_rm git_branch_-D_w git_fetch_-u_._w:main ' +
      'gh_pr_checkout go_build_-o cargo_clippy_--fix find_src_-delete uniq_notes.md git_config_core.bare_true',
  );
  const odd = oneOf(
    '> >> >! 2> 2>&1 >& 2>/dev/null >/dev/null $(rm_up/x) "$(rm_notes.md)" `rm_notes.md` (rm_up/x) {_rm_up/x;_} ' +
      '"a\\" \'a\\\' \\" "\\\\" \\\n #\' " \' \n * ** ~ ~/../app -1 -Cup --in=up a:up/x a:up "a_up" -- push \t',
  );
  const simple = fc
    .tuple(
      mostly(passing, fc.oneof(listed, disguised), 2),
      fc.array(mostly(fc.oneof(NAMES, NAMES, paths, quoted), odd, 4), { maxLength: 2 }),
    )
    .map((parts) => parts.flat().join(' '));
  const list = fc.tuple(simple, oneOf('; _&&_ | _||_ & \n'), simple).map((parts) => parts.join(''));
  return fc
    .tuple(padding(2000), oneOf('x \\ " \n é'), fc.oneof(simple, simple, list))
    .map(([length, filler, text]) => (length > 0 ? `echo '${filler.repeat(length)}'; ${text}` : text));
}

function situations({ box, main, own, other }) {
  const tops = [main, own, other, box.path('alias'), join(own, 'inner'), join(own, 'vendor'), box.dir];
  const paths = fc.tuple(fc.constantFrom(...tops), NAMES).map((parts) => parts.join('/'));
  const rules = [
    ['make deploy'],
    ['git'],
    ['Bash(git log:*)', 'cat'],
    [']', 'ls'],
    ["p'y'test"],
    ['/bin/wc'],
  ];
  const config = fc.constantFrom(
    ...rules.map((list) => JSON.stringify({ editGuard: { allow: [] }, once: { commands: list } }, null, 1)),
    '{"once":{"\\u0063ommands":["echo"]}}',
  );
  const bindings = fc.constantFrom(
    'here',
    'inferred',
    'refused',
    'may be gone',
    other,
    own,
    'ended',
    'left',
    'never',
  );
  return fc.record({
    command: mostly(commands(paths), fc.constant(undefined), 2),
    edit: fc.record({
      top: mostly(fc.constant(undefined), fc.constantFrom(...tops, statePath(box.root))),
      depth: padding(2000),
      name: mostly(NAMES, oneOf('config.json bindings/s1 a\nb')),
      rest: fc.constantFrom({ content: 'x' }, { old_string: 'a', new_string: 'b' }),
    }),
    // The gate reads only the start of an edit's payload.
    transcript: padding(4096),
    cwd: fc.constantFrom(own, own, own, main, main, main, join(own, 'src'), join(own, 'shared'), ...tops),
    binding: mostly(fc.constant('here'), bindings, 1),
    parentBinding: mostly(fc.constant('never'), bindings, 2),
    agentId: fc.constantFrom(undefined, undefined, 'a1'),
    isRecorded: mostly(fc.constant(true), fc.constant(false), 15),
    hasChanged: fc.constantFrom(false, false, true),
    startedOutside: fc.boolean(),
    config: mostly(fc.constant(undefined), config, 2),
    configPadding: padding(4000),
    configPlace: fc.constantFrom('user', main, own),
    isConfigLinked: fc.boolean(),
    shell: fc.constantFrom(...SHELLS),
    commandShell: oneOf('/bin/bash /bin/zsh'),
  });
}

async function bind({ box, main, own }, caller, binding, cwd) {
  const here = checkoutAt(fs.realpathSync(cwd)) ?? checkoutAt(own);
  const terms = {
    here: { origin: 'worktree' },
    inferred: { inferred: true },
    refused: { inferred: true, refused: [{ digest: 'earlier' }] },
    'may be gone': { mayBeGone: true },
  };
  if (binding === 'ended') await endBinding(box.root, caller, main);
  else if (binding === 'left') await endBinding(box.root, caller, main, { path: own, name: 'w' });
  else if (binding.startsWith('/')) await bindTo(box.root, caller, checkoutAt(binding));
  else if (binding !== 'never' && here.kind === 'linked')
    await bindTo(box.root, caller, here, terms[binding]);
}

async function arrange(project, given) {
  const { box, main, own } = project;
  const { root } = box;
  const { cwd, agentId, config, configPlace } = given;
  const files = [main, own].flatMap((top) => [join(top, '.rootbound.json'), join(top, 'settings')]);
  for (const left of [statePath(root), ...files]) fs.rmSync(left, { recursive: true, force: true });
  const caller = { sessionId: 's1', agentId };
  recordCwd(root, caller, given.isRecorded ? cwd : '/elsewhere');
  if (given.startedOutside) markStartedOutside(root, caller);
  if (agentId) await bind(project, { sessionId: 's1' }, given.parentBinding, cwd);
  await bind(project, caller, given.binding, cwd);
  box.write(statePath(root, 'saves', 'changed-s1'), given.hasChanged ? `${cwd}/src/a.txt\n` : '');
  if (config === undefined) return caller;
  const file = configPlace === 'user' ? statePath(root, 'config.json') : join(configPlace, '.rootbound.json');
  const target = given.isConfigLinked ? join(configPlace === own ? own : main, 'settings') : file;
  box.write(target, ' '.repeat(given.configPadding) + config);
  if (target !== file) fs.symlinkSync(target, file);
  return caller;
}

test('whatever the gate passes, Node would have done nothing for', async (t) => {
  const project = gateProject(t);
  const { box } = project;
  const { root } = box;
  // It works in one of the worktrees, so that the owner's rules have something to say.
  await runningSession(box, project.own);
  // The gate and Node each add a line to these marks, which stand for sets.
  const state = () => ({
    ...fingerprint(statePath(root), /^saves\/(changed|ran)-/),
    changed: new Set(changedBy(root, 's1')),
    touched: checkoutsHolding(touchedBy(root, 's1')).map(({ path }) => path),
  });
  const passed = { Bash: 0, Edit: 0, Write: 0 };
  const property = fc.asyncProperty(situations(project), async (given) => {
    const { command, edit, cwd } = given;
    const caller = await arrange(project, given);
    const file_path = `${edit.top ?? cwd}/${'folder/'.repeat(edit.depth / 7)}${edit.name}`;
    const input = command === undefined ? { file_path, ...edit.rest } : { command };
    const payload = payloadOf(cwd, input, caller, `/${'t'.repeat(given.transcript)}`);
    if (!passes(box, payload, given.shell)) return;
    passed[payload.tool_name]++;
    const event = hookCodecs[0].parse(scriptFor(payload), payload, { SHELL: given.commandShell });
    // The hook that recorded the cwd has looked for borrowed code there.
    const checkout = findOutermostCheckout(cwd);
    if (checkout) await noticeOfCheckout(root, event, checkout);
    const before = state();
    recordCwd(root, caller, cwd);
    const reply = await (command === undefined
      ? admitToolEvent(root, event)
      : admitCommandEvent(root, event, ''));
    assert.deepEqual(Object.values(reply).filter(Boolean), [], JSON.stringify(input));
    assert.deepEqual(state(), before, JSON.stringify(input));
  });
  const settings = seeded(900);
  await fc.assert(property, { ...settings, endOnFailure: true });
  t.diagnostic(`passed: ${JSON.stringify(passed)}`);
  assert.ok(
    passed.Bash > settings.numRuns / 10 && passed.Edit > 10 && passed.Write > 5,
    JSON.stringify(passed),
  );
});
