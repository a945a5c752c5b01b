// Programs that run another command, or a script.
import { inFolder, type Invocation, type Program } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { inSubshell, isExhausted, runText } from '../scope.ts';
import { assign, environmentOf, exportName, type Flow, newShell, type State } from '../state.ts';
import { byName, linesOf, UNKNOWN, unknownStream } from '../text.ts';
import { mayDestroy, runsUnseen } from '../unseen.ts';
import { isGitCommand } from './git.ts';

interface Wrapper {
  valued?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** The option that names the folder to run it in. */
  folder?: string;
  /** With one of these it runs nothing. */
  unless?: string;
  /** Its subcommand, if only that one runs a command. */
  verb?: string;
  /** Whether a builtin that it runs changes this shell. */
  sameShell?: boolean;
}

const MAX_RUNS = 100;

function withAssignments(words: string[], start: State): { words: string[]; state: State } {
  let state = start;
  for (const [index, word] of words.entries()) {
    const [, name, value = ''] = /^(\w+)=([^]*)$/.exec(word) ?? [];
    if (name === undefined) return { words: words.slice(index), state };
    state = exportName(assign(state, name, [value]), name);
  }
  return { words: [], state };
}

const wrapper =
  ({ valued = '', skip = 0, folder = '', unless = '', verb, sameShell }: Wrapper): Program =>
  (call) => {
    if (verb !== undefined && call.args[0] !== verb) return runsUnseen(call);
    const options = parseOptions(call.args.slice(verb ? 1 : 0), {
      valued: `${valued} ${folder}`,
      ordered: true,
    });
    if (options.has(`${unless} --help --version`)) return undefined;
    let start = inFolder(call, options.value(folder)).state;
    if (call.name === 'env') {
      if (options.has('-i --ignore-environment')) start = { ...start, exported: new Set() };
      for (const name of options.values('-u --unset')) start = assign(start, name, []);
    }
    const { words, state } = withAssignments(options.operands.slice(skip), start);
    const script = options.value('-c --call -S --split-string');
    if (script !== undefined && /^(env|npx)$/.test(call.name))
      return runScript({ ...call, state }, 'sh', [script, ...words].join(' '));
    if (sameShell) return call.run(words, state);
    return inSubshell(call.state, call.scope, (scope) => call.run(words, state, scope));
  };

/** Runs text in a new shell. `args` start with `$0`. */
function runScript(
  call: Invocation,
  shell: string,
  text: string,
  [name = UNKNOWN, ...args]: string[] = [],
): Flow {
  const { cwd, openMerge } = call.state;
  const state = {
    ...assign(assign(newShell(shell, cwd, environmentOf(call.state)), '0', [name]), '@', args),
    openMerge,
  };
  return inSubshell(call.state, call.scope, (scope) => runText(text, state, scope));
}

/** Runs a script that is stored on disk. A refusal then names the command that started it. */
export function runStoredScript(call: Invocation, shell: string, text: string, args?: string[]): void {
  const scriptCall = call.scope.scriptCall ?? call.part;
  if (isExhausted(call.scope)) mayDestroy(call, call.args);
  else runScript({ ...call, scope: { ...call.scope, scriptCall } }, shell, text, args);
}

const readScript = ({ state, scope }: Invocation, file: string): string | undefined =>
  scope.tracer.disk?.read(state.cwd, file);

/** They run their command on another machine, or only talk about it. */
const RUNS_NOTHING_HERE =
  /^(ssh|mosh|docker(-compose)?|podman|nerdctl|kubectl|oc|vagrant|lxc|limactl|multipass|adb|gcloud|fly|heroku|man|tldr|info|help)$/;

/** What an unknown program may run: git with a subcommand, or a command after `--`. */
function wrappedCommand({ name, args }: Invocation): string[] {
  const start = args.findIndex((word, at) =>
    args[at - 1] === '--'
      ? /^(\/\S*bin\/)?\w[\w.-]*$/.test(word)
      : /(^|\/)git$/.test(word) && isGitCommand(args.slice(at + 1)),
  );
  // In `rtk ssh host git push` it is a program. In `-l info` or `mise exec kubectl --` it is not.
  const isRemote = (word: string, at: number): boolean =>
    RUNS_NOTHING_HERE.test(word) && !args[at - 1]?.startsWith('-') && args[at + 1] !== '--';
  if (start === -1 || RUNS_NOTHING_HERE.test(name) || args.slice(0, start).some(isRemote)) return [];
  return args.slice(start);
}

/** A program that no table knows may be a shell script, or a wrapper. */
export function runExecutable(call: Invocation): void {
  const { typed } = call;
  const text = typed.includes('/') ? readScript(call, typed) : undefined;
  const [, interpreter] = /^#!.*\b((?:ba|da|z)?sh)\b/.exec(text ?? '') ?? [];
  if (text && interpreter) return runStoredScript(call, interpreter, text, [typed, ...call.args]);
  runsUnseen(call);
  const words = wrappedCommand(call);
  call.scope.print(unknownStream);
  inSubshell(call.state, call.scope, (scope) => call.run(words, call.state, scope));
}

const nestedShell: Program = (call) => {
  const options = parseOptions(call.args, { valued: '-o -O --rcfile --init-file', ordered: true });
  const [first = '-', ...rest] = options.operands;
  if (options.has('-n --version --help')) return undefined;
  if (options.has('-c')) return runScript(call, call.name, first, rest);
  if (first === '-' || first === '/dev/stdin' || options.has('-s')) {
    const args = options.has('-s') ? options.operands : rest;
    const fed = { ...call, scope: { ...call.scope, input: unknownStream } };
    return runScript(fed, call.name, call.scope.input(), [call.name, ...args]);
  }
  const text = readScript(call, first);
  return text === undefined ? runsUnseen(call) : runStoredScript(call, call.name, text, options.operands);
};

/** Past the limit the rest go to one last run, if they are its last words and no shell takes just the first. */
export function commandsFor(
  call: Invocation,
  words: string[],
  placeholder: string,
  items: string[],
): string[][] {
  const limit = isExhausted(call.scope) ? 1 : MAX_RUNS;
  const commands = items
    .slice(0, limit)
    .map((item) => words.map((word) => word.split(placeholder).join(item)));
  const rest = items.slice(limit);
  if (rest.length === 0) return commands;
  const isLast = words.findIndex((word) => word.includes(placeholder)) === words.length - 1;
  if (isLast && words.at(-1) === placeholder && !/(^|\/)(\w*sh|cp|mv|ln)$/.test(words[0] ?? ''))
    return [...commands, words.slice(0, -1).concat(rest)];
  mayDestroy(call, rest);
  return commands;
}

const xargs: Program = (call) => {
  const options = parseOptions(call.args, {
    valued: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars',
    attached: '-i -l -e',
    ordered: true,
  });
  const words = options.operands.length > 0 ? options.operands : ['echo'];
  const placeholder = options.value('-I -J -i --replace') || (options.has('-i --replace') ? '{}' : undefined);
  const lines = linesOf(options.has('-a --arg-file') ? UNKNOWN : call.scope.input());
  const keepsSpaces = placeholder !== undefined || options.has('-0 --null -d --delimiter');
  const items = keepsSpaces ? lines : lines.flatMap((line) => line.match(/\S+/g) ?? []);
  let commands = [words.concat(items)];
  if (placeholder) commands = commandsFor(call, words, placeholder, items);
  else if (options.value('-n -L --max-args') === '1')
    commands = commandsFor(call, [...words, '\0'], '\0', items);
  for (const command of commands)
    inSubshell(call.state, { ...call.scope, input: unknownStream }, (scope) =>
      call.run(command, call.state, scope),
    );
};

const flock: Program = (call) => {
  const [, flag, script] = parseOptions(call.args, { valued: '-w -E --timeout', ordered: true }).operands;
  return flag === '-c'
    ? runScript(call, 'sh', script ?? '')
    : wrapper({ valued: '-w -E --timeout', skip: 1 })(call);
};

export const WRAPPERS = byName<Program>({
  'sh bash dash zsh ksh ash': nestedShell,
  xargs,
  flock,
  builtin: wrapper({ sameShell: true }),
  // In zsh it runs only a program, never a builtin.
  command: (call) => wrapper({ sameShell: call.state.dialect !== 'zsh', unless: '-v -V' })(call),
  'nohup setsid chronic unbuffer busybox cross-env corepack': wrapper({}),
  'noglob nocorrect': wrapper({ sameShell: true }),
  repeat: (call) => call.run(call.args.slice(1).filter((word) => !/^([{}]|do)$/.test(word))),
  caffeinate: wrapper({ valued: '-t -w' }),
  arch: wrapper({ valued: '-arch' }),
  xcrun: wrapper({ valued: '-sdk --sdk -toolchain --toolchain', unless: '-f --find' }),
  exec: wrapper({ valued: '-a' }),
  env: wrapper({ valued: '-u --unset -S --split-string', folder: '-C --chdir' }),
  'sudo doas': wrapper({
    valued: '-u -g -h -p -C -r -t -T -U --user --group --host --prompt',
    folder: '-D --chdir',
    unless: '-l -v -e',
  }),
  nice: wrapper({ valued: '-n --adjustment' }),
  ionice: wrapper({ valued: '-c -n' }),
  stdbuf: wrapper({ valued: '-i -o -e' }),
  time: wrapper({ valued: '-f -o --format --output' }),
  'timeout gtimeout': wrapper({ valued: '-k -s --kill-after --signal', skip: 1 }),
  'npx bunx pnpx uvx': wrapper({ valued: '-p --package -c --call -w --workspace --from --with' }),
  'pipenv pipx': wrapper({ verb: 'run' }),
  bundle: wrapper({ verb: 'exec' }),
});
