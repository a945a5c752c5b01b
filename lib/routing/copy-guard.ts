import { findOutermostCheckout, impersonatedBy } from '../checkout/checkout.ts';
import { contains } from '../paths/containment.ts';
import { shiftOf } from '../paths/shift.ts';
import { describeShift, findOrigin } from '../sessions/origin.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { realPath } from '../system/files.ts';

export interface Prompt {
  /** Where the client was started. After a resume, only this still names the copy. */
  launchFolder: string;
  cwd: string;
  transcript: string;
  agent: string;
}

/** Why a prompt in a copy must be stopped, with the command that mends it. Undefined if it may go ahead. */
export async function checkCopy(
  root: Root,
  { launchFolder, cwd, transcript, agent }: Prompt,
): Promise<string | undefined> {
  // The registry would only say whom to trust, which plays no part here.
  const { shifts, repository } = findOrigin({ projects: [] }, realPath(launchFolder));
  const copies = shifts.filter(({ mode }) => mode === 'copy');
  const [first] = copies;
  if (!first) return undefined;

  const checkout = findOutermostCheckout(cwd);
  const isOriginal = (path: string | undefined): boolean =>
    path !== undefined && shiftOf(copies, realPath(path)) !== undefined;
  const sharesOriginal =
    checkout !== undefined && (impersonatedBy(checkout) !== undefined || isOriginal(checkout.commonDir));
  // Only a prompt in a copy has to load the agents.
  const { hooks } = (await import('../agents/index.ts')).agentNamed(agent);
  const isOwn = hooks?.isFiledUnderCopy?.(transcript, launchFolder, first);
  const owner = isOwn ? undefined : hooks?.transcriptOwner(transcript);

  let harm;
  if (isOriginal(cwd)) harm = `run in ${cwd}`;
  else if (
    sharesOriginal &&
    (repository?.commonDir !== checkout.commonDir || contains(first.to, checkout.path))
  )
    harm = `commit into ${checkout.commonDir}`;
  else if (isOriginal(owner)) harm = `append to ${transcript}`;
  else return undefined;
  const command = suggest(root, 'carry', '--apply', '-C', first.to);
  return `rootbound: ${describeShift(first)}, and this prompt would ${harm}, which is the original's. Quit, run this, and resume: ${command}`;
}
