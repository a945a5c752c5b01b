import { agentNamed } from '../agents/index.ts';
import { gitText } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isPlainName } from '../system/text.ts';
import { findLinked, type SessionName } from './linked-session.ts';
import { parseLink } from './links.ts';
import { readNotes } from './notes.ts';
import { requireCheckout } from './place.ts';
import type { Target } from './target.ts';
import { TRAILER_KEY } from './trailer.ts';

/** `transcript` and `resume` are null if this root does not have the session. */
export interface ExplainedSession {
  id: string;
  agent: string | null;
  /** One for each commit that was amended or squashed into this one, without repeats. */
  prompts: string[];
  transcript: string | null;
  resume: string | null;
}

export interface Explanation {
  commit: string;
  subject: string;
  sessions: ExplainedSession[];
}

async function explainSession(
  root: Root,
  checkout: string,
  name: SessionName,
  timesMs: number[],
): Promise<ExplainedSession> {
  const session = findLinked(root, checkout, name);
  if (!session)
    return { id: name.session, agent: name.agent ?? null, prompts: [], transcript: null, resume: null };
  const { id, agent, transcript } = session;
  const messages = [...((await agentNamed(agent).sessions.conversation?.())?.messages(root, session) ?? [])];
  const prompts = timesMs.flatMap(
    (time) => messages.findLast(({ role, timeMs }) => role === 'user' && !(timeMs > time))?.text ?? [],
  );
  return {
    id,
    agent,
    prompts: [...new Set(prompts)],
    transcript,
    resume: suggest(root, 'resume', id, '-C', checkout),
  };
}

/** The sessions behind a commit, from its note and its trailers. */
export async function explainCommit(root: Root, { place, commit }: Target): Promise<Explanation> {
  const format = '--format=%at%x00%s%x00%B';
  const [authored, subject = '', message = ''] = gitText(place, [
    'log',
    '-1',
    '--no-show-signature',
    format,
    commit,
    '--',
  ]).split('\0');
  const note = readNotes(place, [commit]).notes.get(commit) ?? '';
  const links = note.split('\n').flatMap((line) => parseLink(line) ?? []);
  // A squash on a forge leaves trailers in the middle of the message, where git no longer sees them.
  const trailers = [...message.matchAll(new RegExp(`^\\s*${TRAILER_KEY}: (\\S+)\\s*$`, 'gm'))]
    .map(([, session]) => session)
    .filter(isPlainName)
    .filter((session) => !links.some((link) => link.session === session));
  const checkout = requireCheckout(place.cwd).path;
  const sessions = [
    ...links.map((link) => explainSession(root, checkout, link, link.times.map(Date.parse))),
    // git's dates are whole seconds.
    ...[...new Set(trailers)].map((session) =>
      explainSession(root, checkout, { session }, [Number(authored) * 1000 + 999]),
    ),
  ];
  return { commit, subject, sessions: await Promise.all(sessions) };
}
