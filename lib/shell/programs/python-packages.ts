// pip, uv, Poetry and PDM: which venv and which manifest they change.
import { resolve } from 'node:path';
import type { Install } from '../effects.ts';
import {
  folderHolding,
  inFolder,
  type Invocation,
  kindOf,
  modify,
  type Program,
  recordInstall,
  resolvePath,
  write,
} from '../invocation.ts';
import { type Options, parseOptions } from '../options.ts';
import { inSubshell } from '../scope.ts';
import { environmentOf } from '../state.ts';
import { isKnown } from '../text.ts';
import { runsUnseen } from '../unseen.ts';
import { type Venv, venvAt, venvOf, withVenv } from '../venv.ts';

const VALUED =
  '-C -p -r -e -c -t -i -f --directory --project --package --python --with --extra --group --env-file --index ' +
  '--target --prefix --root --index-url --requirement --editable --cache-dir --prompt';
const INSTALLS_NOTHING = '--dry-run --help -h -t --target --prefix --root --user --system';

/** `--python` takes a venv or its interpreter. */
function namedVenv(call: Invocation, options: Options): Venv | undefined {
  const python = options.value('-p --python');
  return python?.includes('/') ? (venvAt(call, python) ?? venvOf(call, python)) : venvAt(call, python);
}

export const pip: Program = (call) => {
  const options = parseOptions(call.args, { valued: VALUED });
  const [verb = ''] = options.operands;
  const venv = options.has('--python') ? namedVenv(call, options) : venvOf(call, call.typed);
  runsUnseen(call);
  if (venv && /^(un)?install$/.test(verb) && !options.has(INSTALLS_NOTHING))
    recordInstall(call, 'pip', verb, venv.typed);
};

/** `--clear` empties a venv through a link to it. A later part of the command finds one that is new. */
function makeVenvAt(call: Invocation, tool: Install['tool'], typed: string, options: Options): void {
  const path = resolvePath(call, typed);
  if (path === undefined || !isKnown(path) || options.has('--help -h')) return;
  if (options.has('--clear') && venvAt(call, typed)) recordInstall(call, tool, 'venv --clear', typed);
  if (kindOf(call, typed) !== 'missing') return;
  call.scope.tracer.disk?.plan(path, { kind: 'folder' });
  call.scope.tracer.disk?.plan(`${path}/pyvenv.cfg`, { kind: 'file' });
}

/** For `virtualenv` and `python -m venv`. */
export const makeVenv: Program = (call) => {
  const options = parseOptions(call.args, { valued: '-p --python --prompt' });
  runsUnseen(call);
  for (const typed of options.operands) makeVenvAt(call, 'pip', typed, options);
};

function uvPip(call: Invocation, options: Options): void {
  const [, verb = ''] = options.operands;
  const nearest = folderHolding(call, '.venv');
  const venv = options.has('-p --python')
    ? namedVenv(call, options)
    : (venvOf(call) ?? venvAt(call, nearest && `${nearest}/.venv`));
  if (venv && /^(install|uninstall|sync)$/.test(verb) && !options.has(INSTALLS_NOTHING))
    recordInstall(call, 'uv', `pip ${verb}`, venv.typed);
}

/** uv brings a project's venv up to date before it does anything in it. Gives that venv. */
function syncProject(project: Invocation, verb: string, options: Options): string {
  const active = options.has('--active') ? venvOf(project)?.typed : undefined;
  const venv = active ?? environmentOf(project.state).get('UV_PROJECT_ENVIRONMENT')?.[0] ?? '.venv';
  if (!options.has('--no-sync --no-project --isolated --script --dry-run --check --help -h'))
    recordInstall(project, 'uv', verb, venv);
  return venv.startsWith('/') ? venv : `${project.state.cwd}/${venv}`;
}

interface ProjectCommand {
  verb: string;
  /** What `run` is to run. */
  command: string[];
  options: Options;
  call: Invocation;
  /** The folder of its `pyproject.toml`, and the call as if made there. */
  folder: string | undefined;
  project: Invocation;
}

function readProjectCommand(outer: Invocation, valued: string, projectOption: string): ProjectCommand {
  const [verb = '', ...rest] = parseOptions(outer.args, { valued, ordered: true }).operands;
  const command = verb === 'run' ? parseOptions(rest, { valued, ordered: true }).operands : [];
  const options = parseOptions(outer.args.slice(0, outer.args.length - command.length), { valued });
  const call = inFolder(outer, options.value('-C --directory'));
  const folder = folderHolding(inFolder(call, options.value(projectOption)), 'pyproject.toml');
  return { verb, command, options, call, folder, project: inFolder(call, folder) };
}

export const uv: Program = (outer) => {
  const { verb, command, options, call, folder, project } = readProjectCommand(outer, VALUED, '--project');
  const syncs = folder && /^(sync|add|remove|run)$/.test(verb);
  const venv = syncs ? syncProject(project, verb, options) : undefined;
  if (verb === 'run') {
    const state = venv ? withVenv(call.state, venv) : call.state;
    return inSubshell(outer.state, outer.scope, (scope) => outer.run(command, state, scope));
  }
  if (verb === 'pip') uvPip(call, options);
  if (verb === 'venv') makeVenvAt(call, 'uv', options.operands[1] ?? '.venv', options);
  if (/^(add|remove)$/.test(verb) && !options.has('--dry-run --script --help -h'))
    modify(project, 'pyproject.toml');
  return runsUnseen(call);
};

/** Neither looks at `PATH`. A venv that they keep in a folder of their own is one checkout's alone. */
function managedVenv(project: Invocation): Venv | undefined {
  const { name, state, scope } = project;
  const variable = (key: string): string => environmentOf(state).get(key)?.[0] ?? '';
  const isOn = (key: string): boolean => !/^(false|no|0|)$/i.test(variable(key));
  const active = variable('VIRTUAL_ENV');
  if (name === 'poetry') {
    const isOutside = /^(false|0)$/.test(variable('POETRY_VIRTUALENVS_IN_PROJECT'));
    return venvAt(project, active || (isOutside ? undefined : '.venv'));
  }
  if (kindOf(project, '.pdm-python') === 'file' && !isOn('PDM_IGNORE_SAVED_PYTHON')) {
    const saved = scope.tracer.disk?.read(state.cwd, '.pdm-python')?.trim();
    if (saved === undefined) return undefined;
    if (kindOf(project, saved) === 'file') return venvOf(project, saved);
  }
  if (active && !isOn('PDM_IGNORE_ACTIVE_VENV')) return venvAt(project, active);
  return ['.venv', 'venv', 'env'].map((typed) => venvAt(project, typed)).find(Boolean);
}

const MANAGER_VALUED = '-C -P -p -G -E --directory --project --group --extras --with --without --only --venv';
/** These decide whether the project itself is installed, and whether anything is taken out. */
const MANAGER_FLAGS = ['--no-root', '--no-self', '--sync', '--clean', '--only-keep', '--clean-unselected'];

/** For Poetry and PDM. */
export const projectManager: Program = (outer) => {
  const { verb, command, options, call, folder, project } = readProjectCommand(
    outer,
    MANAGER_VALUED,
    '-P -p --project',
  );
  const venv = folder && !options.has('--venv -g --global') ? managedVenv(project) : undefined;
  if (verb === 'run') {
    const state = withVenv(call.state, venv && resolve(project.state.cwd, venv.typed));
    return inSubshell(outer.state, outer.scope, (scope) => outer.run(command, state, scope));
  }
  runsUnseen(call);
  if (options.has('--dry-run --help -h')) return undefined;
  if (verb === 'use' && folder) write(project, '.pdm-python');
  if (venv && /^(install|sync|update|add|remove)$/.test(verb) && !options.has('--lock --no-sync')) {
    const words = [verb, ...MANAGER_FLAGS.filter((flag) => options.has(flag))];
    recordInstall(project, outer.name as Install['tool'], words.join(' '), venv.typed);
  }
  return /^(add|remove)$/.test(verb) ? modify(project, 'pyproject.toml') : undefined;
};
