// Which prompts of an agent's history go along with a carry, into a bundle, and out of one.
import type {
  FromBundle,
  PackedFile,
  PlaceOrder,
  PromptHistory,
  UnpackedFile,
} from '../agents/contract/relocation.ts';
import { pathField, textField } from '../agents/shared/transcripts/fields.ts';
import { readPromptLines } from '../agents/shared/transcripts/prompt-lines.ts';
import { asJsonLines } from '../agents/shared/transcripts/session-files.ts';
import type { Line } from '../formats/json-lines.ts';
import { type Shift, shiftedCwd, shiftOf } from '../paths/shift.ts';
import type { Root } from '../store/root.ts';
import type { ExportScope } from './bundle/scope.ts';

const HISTORY = 'history.jsonl';

const sessionOf = ({ keys }: PromptHistory, prompt: Line): string => textField(prompt[keys.session]) ?? '';

/** Undefined if the history records no folders. */
const folderOf = ({ keys }: PromptHistory, prompt: Line): string | undefined =>
  keys.folder && (pathField(prompt[keys.folder]) ?? '');

/** `stays` tells the prompts of another project that has, or had, the same path. */
export function carryPrompts(
  order: PlaceOrder & { shifts: Shift[] },
  history: PromptHistory,
  stays: (prompt: { id: string; cwd: string }) => boolean,
): void {
  history.refile?.(order, (prompt) => {
    const cwd = folderOf(history, prompt) ?? '';
    const shift = shiftOf(order.shifts, cwd);
    if (!shift || stays({ id: sessionOf(history, prompt), cwd })) return undefined;
    return { to: shiftedCwd(order.shifts, cwd), copy: shift.mode !== 'move' };
  });
}

export function packPrompts(root: Root, history: PromptHistory, scope: ExportScope): PackedFile[] {
  const ids = new Set(scope.sessions.map(({ id }) => id));
  const isNarrowed = scope.isByName || scope.sinceMs > 0;
  const prompts = history.read(root, scope.project).filter((prompt) => {
    const folder = history.isPerProject ? scope.project : folderOf(history, prompt);
    const isOfSession = ids.has(sessionOf(history, prompt));
    return folder === undefined ? isOfSession : (isOfSession || !isNarrowed) && scope.isOwn(folder);
  });
  return prompts.length > 0 ? [{ name: HISTORY, content: Buffer.from(asJsonLines(prompts)) }] : [];
}

interface PromptImport extends PlaceOrder, Pick<FromBundle, 'keptFile'> {
  project: string;
  /** Whether a folder is in one of this clone's checkouts. */
  isOwn: (folder: string) => boolean;
  /** From the exporting machine's paths to this one's. */
  shifts: Shift[];
  ids: Map<string, string>;
}

export function importPrompts(order: PromptImport, history: PromptHistory, files: UnpackedFile[]): void {
  const [{ keys }, { shifts, project }] = [history, order];
  const arriving = files.filter(({ name }) => name === HISTORY).flatMap(({ path }) => readPromptLines(path));
  if (arriving.length === 0) return;
  const identityOf = (prompt: Line): string => JSON.stringify(keys.identity.map((key) => prompt[key]));
  // Another clone on this machine may have the same prompts.
  const own = history
    .read(order.root, project)
    .filter((each) => order.isOwn(folderOf(history, each) ?? project));
  const known = new Set(own.map(identityOf));
  const missing = arriving.flatMap((prompt) => {
    const folder = folderOf(history, prompt);
    const here = folder === undefined ? project : shiftedCwd(shifts, folder);
    if (known.has(identityOf(prompt)) || !order.isOwn(here)) return [];
    const session = order.ids.get(sessionOf(history, prompt)) ?? prompt[keys.session];
    return [{ ...prompt, ...(keys.folder && { [keys.folder]: here }), [keys.session]: session }];
  });
  if (missing.length > 0) history.add(order, project, missing);
}
