// Package managers: the subcommands that edit a manifest, and the scripts that they run.
import { isRecord } from '../../formats/json.ts';
import { shellCommand } from '../../system/text.ts';
import { inFolder, type Invocation, modify, type Program, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { inSubshell } from '../scope.ts';
import { byName } from '../text.ts';
import { runStoredScript } from './wrappers.ts';

const FOLDER = '-C --prefix --dir --cwd --directory';
const ELSEWHERE =
  '-w -F -r --workspace --workspaces --filter --recursive --manifest-path --project --package -p';
const VALUED = `${FOLDER} -w -F --workspace --filter --manifest-path --project --package -p --with --registry`;

function runPackageScript(call: Invocation, name: string, args: string[]): void {
  let manifest: unknown;
  try {
    manifest = JSON.parse(call.scope.tracer.disk?.read(call.state.cwd, 'package.json') ?? '{}');
  } catch {
    return;
  }
  const script = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts[name] : undefined;
  if (typeof script === 'string') runStoredScript(call, `${script} ${shellCommand(args)}`);
}

interface Manager {
  manifest: string;
  /** Subcommands that edit it when they are given an operand. */
  edits: string;
  /** Subcommands that run the rest as a command. */
  executes?: string;
}

const manager =
  ({ manifest, edits, executes = '' }: Manager): Program =>
  (outer) => {
    const before = parseOptions(outer.args, { valued: VALUED, ordered: true });
    const [verb = '', ...rest] = before.operands;
    if (verb !== '' && executes.split(' ').includes(verb)) {
      const after = parseOptions(rest, { valued: VALUED, ordered: true });
      const moved = inFolder(outer, after.value(FOLDER) ?? before.value(FOLDER));
      return inSubshell(outer.state, outer.scope, (scope) => outer.run(after.operands, moved.state, scope));
    }
    const options = parseOptions(outer.args, { valued: VALUED });
    const call = inFolder(outer, options.value(FOLDER));
    const [, ...operands] = options.operands;
    if (options.has(`${ELSEWHERE} -g --global --dry-run --no-save --help -h`)) return undefined;
    if (edits.split(' ').includes(verb)) return operands.length > 0 ? modify(call, manifest) : undefined;
    if (call.name === 'cargo' && verb === 'fmt' && !call.args.includes('--check')) modify(call, '.');
    if (manifest !== 'package.json') return undefined;
    if (verb === 'init' && operands.length === 0) return write(call, manifest);
    const name = /^run(-script)?$/.test(verb) ? (operands[0] ?? '') : verb;
    // Only npm keeps the options that come before `--` for itself.
    const args =
      call.name === 'npm' ? (options.afterDashes ?? []) : outer.args.slice(outer.args.indexOf(name) + 1);
    return runPackageScript(call, name, args);
  };

export const PACKAGE_MANAGERS = byName<Program>({
  'npm pnpm yarn bun': manager({
    manifest: 'package.json',
    edits: 'install i add uninstall remove rm un version',
    executes: 'exec dlx x',
  }),
  cargo: manager({ manifest: 'Cargo.toml', edits: 'add remove rm' }),
  'uv poetry': manager({ manifest: 'pyproject.toml', edits: 'add remove', executes: 'run' }),
});
