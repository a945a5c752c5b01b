import { agents } from '../../agents/index.ts';
import { type Checkout, checkoutAt, findOutermostCheckout } from '../../checkout/checkout.ts';
import { gitText, placeAt } from '../../checkout/git.ts';
import { bindTo, boundCheckout, endBinding, projectOf } from '../../guard/binding.ts';
import { claimOf } from '../../guard/claim.ts';
import { allBindings, callerNamed } from '../../sessions/bindings.ts';
import { allSessions } from '../../sessions/find.ts';
import { type LeftWorktree, readBindings } from '../../store/bindings.ts';
import { type Caller, callerName, readCwd } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';

/** A whole id, or the start of just one. */
function callerFor(root: Root, typed: string): Caller {
  const caller = callerNamed(typed);
  if (caller && (readCwd(root, caller) !== undefined || readBindings(root, caller).length > 0)) return caller;
  const ids = [...new Set(allSessions(root).map(({ id }) => id))].filter(
    (id) => caller && id.startsWith(typed),
  );
  const [sessionId, other] = ids.includes(typed) ? [typed] : ids;
  if (sessionId !== undefined && other === undefined) return { sessionId };
  const fault =
    other === undefined ? `No session has the id "${typed}".` : `Several sessions start with "${typed}".`;
  throw new Refusal(fault, suggest(root, 'sessions'));
}

/** The session whose agent runs this command. */
function runningCaller(root: Root): Caller | undefined {
  const ids = agents.flatMap(({ sessions: { sessionVariable: name } }) => (name && root.env[name]) || []);
  return ids.length === 1 ? callerNamed(ids[0] ?? '') : undefined;
}

function checkoutNamed(path: string): Checkout {
  const checkout = isFolder(path) ? findOutermostCheckout(path) : undefined;
  if (!checkout) throw new Refusal(`${path} is not a checkout. \`git worktree list\` shows this project's.`);
  return checkout;
}

/** The worktree that a session is freed from. Its next write there binds it as firmly as before. */
function worktreeLeft(root: Root, caller: Caller, main: Checkout): LeftWorktree | undefined {
  const { own, worktree, left } = claimOf(root, main, readCwd(root, caller) ?? main.path, caller);
  if (own) return { origin: 'worktree', ...worktree, path: own.path };
  return left && checkoutAt(left.path) ? left : undefined;
}

async function rebind(root: Root, caller: Caller, checkout: Checkout): Promise<void> {
  if (checkout.kind !== 'linked')
    return endBinding(root, caller, projectOf(checkout), worktreeLeft(root, caller, checkout));
  const head = gitText(placeAt(root, checkout.path), ['rev-parse', '--quiet', '--verify', 'HEAD'], {
    accept: [1],
  });
  return bindTo(root, caller, checkout, { heldAt: head });
}

interface Shown {
  session: string | undefined;
  worktree: string | null;
}

/** The binding in this project, or else wherever the session has one. */
function bindingOf(root: Root, caller: Caller, project: string): Shown {
  const bindings = readBindings(root, caller);
  const binding = bindings.findLast((one) => one.project === project) ?? bindings.at(-1);
  return { session: callerName(caller), worktree: (binding && boundCheckout(binding)?.path) ?? null };
}

const describe = ({ session, worktree }: Shown): string =>
  `Session ${session} is ${worktree === null ? 'not bound to a worktree' : `bound to ${worktree}`}.`;

function listProject(root: Root, project: string, json: boolean | undefined): void {
  const bound = allBindings(root)
    .filter(({ binding }) => binding.project === project && boundCheckout(binding))
    .map(({ caller }) => bindingOf(root, caller, project));
  if (json) printJson(bound);
  else print(bound.map(describe).join('\n') || `No session of ${project} is bound to a worktree.`);
}

export const command = defineCommand({
  usage: 'bind [checkout]',
  summary: 'Show or change the worktree that a session works in',
  examples: [
    ['bind', "List this project's bound sessions"],
    ['bind ../app-fix --session 3f2a', 'Keep that session to this worktree'],
    ['bind ~/app --session 3f2a', 'Name the main checkout, to end the binding'],
  ],
  options: (yargs) =>
    yargs
      .positional('checkout', { type: 'string', describe: 'A worktree, or the main checkout' })
      .option('session', {
        type: 'string',
        requiresArg: true,
        describe: 'Its id. By default, the one that runs this',
      })
      .option('json', jsonOption),
  async run({ checkout: typed, session, json }, context) {
    const { root } = context;
    const checkout = typed === undefined ? undefined : checkoutNamed(context.path(typed));
    const member = checkout ?? findOutermostCheckout(context.cwd);
    const project = member ? projectOf(member) : context.cwd;
    const caller = session === undefined ? runningCaller(root) : callerFor(root, session);
    if (!caller && !checkout) return listProject(root, project, json);
    if (!caller)
      throw new Refusal('Say which session, with --session ID.', suggest(root, 'sessions', '-C', project));
    if (checkout) await rebind(root, caller, checkout);
    const shown = bindingOf(root, caller, project);
    return json ? printJson(shown) : print(describe(shown));
  },
});
