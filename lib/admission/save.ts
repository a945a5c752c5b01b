// When a call needs a save point. Every call passes here, so whatever a save needs is loaded only then.
import { join, resolve } from 'node:path';
import type { HookReply } from '../agents/contract/events.ts';
import { type Checkout, distinctCheckouts, findOutermostCheckout } from '../checkout/checkout.ts';
import type { Call, Change } from '../guard/call.ts';
import { isFileChange } from '../guard/changes.ts';
import { claimOf } from '../guard/claim.ts';
import { changedBy, noteChanged, noteRan, sessionName } from '../saves/marks.ts';
import type { SharedChange, Unseen } from '../shell/effects.ts';
import { isKnown } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';

export interface SaveReasons {
  session: string;
  /** What may discard, overwrite or delete content. */
  discarding: Change[];
  dropping: SharedChange[];
  /** Checkouts in which something may be destroyed, though it is not known what. */
  endangered: Checkout[];
  /** Other checkouts that an unseen program runs in, or is given a path in. */
  elsewhere: Checkout[];
  /** The caller's own, if an unseen program runs while they have changes that may be in no save point. */
  unsaved: Checkout[];
}

/** No hook tells a server of a prompt, so to a server what was saved this long ago is stale. */
const STALE_MS = 5 * 60_000;
const savedByServer = new Map<string, number>();

function isStale({ path }: Checkout): boolean {
  if (Date.now() - (savedByServer.get(path) ?? 0) < STALE_MS) return false;
  savedByServer.set(path, Date.now());
  return true;
}

function mayDiscard({ effect, checkout }: Change): boolean {
  // Git's own `mv` loses nothing, but the save points on both sides of it show where the work went.
  if (effect.kind === 'git')
    return (effect.uncommitted?.fate ?? 'taken') !== 'taken' || effect.words[0] === 'mv';
  // A folder in no checkout may hold some.
  return isFileChange(effect) && effect.discards && (checkout !== undefined || effect.kind === 'delete');
}

/** As in `git submodule foreach git reset --hard`, which the tracer does not follow. */
const GIT_WIPES = /^git\s.*\b(reset|clean|checkout|restore|stash|rm)\b/;

const isDrop = ({ action }: SharedChange): boolean =>
  action.type === 'drop-branch' || (action.type === 'stash' && /^(drop|clear|pop|branch)$/.test(action.verb));

function checkoutsAt(paths: (string | undefined)[]): Checkout[] {
  const found = [...new Set(paths)].flatMap(
    (path) => (path && findOutermostCheckout(path.replace(/[\uE000\uE001].*/s, ''))) || [],
  );
  return distinctCheckouts(found.filter(({ kind }) => kind !== 'bare'));
}

/** The start of a quoted or bare path that may lead out of the current folder, up to any wildcard. */
const OUTWARD_PATH =
  /(?<=["'])(?:\.\.|\$HOME)?\/[^"'*?[$\n]*|(?<![\w./}])(?:\.\.|~|\$HOME)?\/[^\s"'*?[$(){};&|<>]*/g;
const MOST_PATHS = 50;

/** Where it is not known what a command destroys, any checkout of the project that its text names may be meant. */
function checkoutsNamed({ env }: Root, { command }: Call, { commonDir }: Checkout): Checkout[] {
  if (!command) return [];
  const paths = [...new Set(command.text.slice(0, 10_000).match(OUTWARD_PATH))]
    .slice(0, MOST_PATHS)
    .map((typed) =>
      resolve(
        command.folder,
        typed.replace(/^(~|\$HOME)/, () => env.HOME ?? ''),
      ),
    );
  // Text that only looks like a path may not be one that can be looked up.
  return paths.flatMap((path) => {
    try {
      return checkoutsAt([path]).filter((one) => one.commonDir === commonDir);
    } catch {
      return [];
    }
  });
}

function reasonsFor(root: Root, call: Call, session: string): SaveReasons {
  const { cwd, caller, command, changes, hook } = call;
  const discarding = changes.filter(mayDiscard);
  const reasons = { session, discarding, dropping: command?.trace?.shared.filter(isDrop) ?? [] };
  const tooLong = { folder: command?.folder, paths: [], destructive: true, part: '' };
  const unseen: Pick<Unseen, 'folder' | 'paths' | 'destructive' | 'part'>[] = command
    ? (command.trace?.unseen ?? [tooLong])
    : [];
  if (unseen.length === 0) return { ...reasons, endangered: [], elsewhere: [], unsaved: [] };
  const placesOf = (some: typeof unseen): Checkout[] =>
    checkoutsAt(some.flatMap(({ folder = cwd, paths }) => [folder, ...paths]));
  const [standing] = checkoutsAt([cwd]);
  const own = standing && (claimOf(root, standing, cwd, caller).own ?? standing);
  const reached = placesOf(unseen);
  const hasChanged = changedBy(root, session).length > 0;
  const others = own ? reached.filter(({ path }) => path !== own.path) : [];
  const wiping = unseen.filter(({ destructive, part }) => destructive || GIT_WIPES.test(part));
  const named = standing && wiping.length > 0 ? checkoutsNamed(root, call, standing) : [];
  return {
    ...reasons,
    endangered: distinctCheckouts([...placesOf(wiping), ...named]),
    elsewhere: others,
    unsaved: (own ? [own] : reached).filter((one) => (!hook && isStale(one)) || hasChanged || !own),
  };
}

function writtenBy({ effect, checkout }: Change): string[] {
  if (!checkout || effect.kind === 'new-checkout') return [];
  if (isFileChange(effect))
    return effect.kind === 'delete' || effect.kind === 'make-folder' || !isKnown(effect.path)
      ? []
      : [effect.path === checkout.path ? join(checkout.path, '.git') : effect.path];
  // Which files a patch or a stash entry brings is not known.
  const bringsFiles = effect.action.type === 'change' && effect.action.files && !effect.uncommitted;
  return bringsFiles ? [join(checkout.path, '.git')] : [];
}

/** What these leave uncommitted, such as a conflict, is the session's doing. What a stash entry brings may not be. */
const appliesChanges = ({ effect }: Change): boolean =>
  effect.kind === 'git' &&
  !effect.uncommitted &&
  /^(merge|pull|rebase|cherry-pick|revert|am|apply)$/.test(effect.words[0] ?? '');

/** Saves what a call may destroy, and notes what it writes. It never refuses, and never throws. */
export async function saveBefore(root: Root, call: Call): Promise<HookReply> {
  if (call.isGuess) return {};
  const session = sessionName(call.caller?.sessionId);
  try {
    const reasons = reasonsFor(root, call, session);
    const isDue = Object.values(reasons).some((list) => Array.isArray(list) && list.length > 0);
    const reply = isDue ? await (await import('./save-call.ts')).saveForCall(root, call, reasons) : {};
    noteChanged(root, session, call.changes.flatMap(writtenBy));
    const { unseen = [], installs = [] } = call.command?.trace ?? {};
    if (unseen.length + installs.length > 0 || call.changes.some(appliesChanges))
      noteRan(
        root,
        session,
        checkoutsAt([call.cwd]).map(({ path }) => path),
      );
    return reply;
  } catch (error) {
    const message = `No save point was made before a call: ${describeError(error)}`;
    const [{ noteFailure }, [standing]] = [await import('../saves/omissions.ts'), checkoutsAt([call.cwd])];
    return noteFailure(root, standing?.path ?? call.cwd, message, true)
      ? { notice: `rootbound: ${message}` }
      : {};
  }
}
