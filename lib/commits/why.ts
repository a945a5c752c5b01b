import { basename, join } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { type GitPlace, gitText } from '../checkout/git.ts';
import { findProject } from '../checkout/project.ts';
import { editsBehind } from '../sessions/authorship/authors.ts';
import { isSameFile, type RecordedEdit, SessionHistory } from '../sessions/authorship/recorded-edits.ts';
import { projectSessionsAndSubagents } from '../sessions/find.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isPlainName } from '../system/text.ts';
import { findLinked, type SessionName } from './linked-session.ts';
import { parseLink } from './links.ts';
import { readNotes } from './notes.ts';
import { filesOf } from './target-files.ts';
import type { Target } from './target.ts';
import { TRAILER_KEY } from './trailer.ts';

/** `transcript` and `resume` are null if this root does not have the session. */
export interface ExplainedSession {
  id: string;
  agent: string | null;
  /** Oldest first. Those behind its edits, or with a link alone the last one before each of its commits. */
  prompts: string[];
  transcript: string | null;
  resume: string | null;
  knownBy: ('content' | 'link')[];
}

/** `commit` and `subject` are null for a line that is not committed. */
export interface Explanation {
  commit: string | null;
  subject: string | null;
  sessions: ExplainedSession[];
}

interface CommitFacts {
  parent?: string | undefined;
  subject: string | null;
  authoredMs: number;
  committedMs: number;
  links: (SessionName & { timesMs: number[] })[];
}

const UNCOMMITTED: CommitFacts = { subject: null, authoredMs: Infinity, committedMs: Infinity, links: [] };

/** git's dates are whole seconds. */
const endOfSecond = (seconds: string | undefined): number => Number(seconds) * 1000 + 999;

function readCommit(place: GitPlace, commit: string): CommitFacts {
  const format = '--format=%P%x00%at%x00%ct%x00%s%x00%B';
  const [parents = '', authored, committed, subject = '', message = ''] = gitText(place, [
    'log',
    '-1',
    '--no-show-signature',
    format,
    commit,
    '--',
  ]).split('\0');
  const note = readNotes(place, [commit]).notes.get(commit) ?? '';
  const noted = note.split('\n').flatMap((line) => parseLink(line) ?? []);
  // A squash on a forge leaves trailers in the middle of the message, where git no longer sees them.
  const trailers = [...message.matchAll(new RegExp(`^\\s*${TRAILER_KEY}: (\\S+)\\s*$`, 'gm'))]
    .map(([, session]) => session)
    .filter(isPlainName)
    .filter((session) => !noted.some((link) => link.session === session));
  const links = [
    ...noted.map((link) => ({ ...link, timesMs: link.times.map(Date.parse) })),
    ...[...new Set(trailers)].map((session) => ({ session, timesMs: [endOfSecond(authored)] })),
  ];
  return {
    parent: parents.split(' ')[0] || undefined,
    subject,
    authoredMs: endOfSecond(authored),
    // git's dates can be set by hand, and a link's are those of the clock that the transcript has too.
    committedMs: Math.max(
      endOfSecond(committed),
      endOfSecond(authored),
      ...noted.flatMap(({ times }) => times.map(Date.parse)),
    ),
    links,
  };
}

async function matchingEdits(
  history: SessionHistory,
  target: Target,
  facts: CommitFacts,
  linked: Session[],
): Promise<RecordedEdit[]> {
  const checkout = target.place.cwd;
  const files = filesOf(target, facts.parent);
  const edits = await history.editsOf(files.flatMap(({ names }) => names));
  const paths = [...new Set(edits.map(({ path }) => path))];
  return files
    .flatMap((file) => {
      const same = paths.filter((path) =>
        file.names.some((name) => basename(name) === basename(path) && isSameFile(path, checkout, name)),
      );
      if (same.length === 0) return [];
      return editsBehind(
        edits.filter(({ path }) => same.includes(path)),
        file.read(),
        {
          ...facts,
          isLinked: (session) => linked.includes(session),
          isHere: ({ path }) => target.kind === 'uncommitted line' && path === join(checkout, target.name),
        },
      );
    })
    .sort((a, b) => a.timeMs - b.timeMs);
}

/** The sessions behind a commit or a line: those whose edits match it, and those that a note or a trailer names. */
export async function explain(
  root: Root,
  target: Target,
  warn: (text: string) => void,
): Promise<Explanation> {
  const checkout = target.place.cwd;
  const commit = target.kind === 'uncommitted line' ? null : target.commit;
  const facts = commit === null ? UNCOMMITTED : readCommit(target.place, commit);
  const own = projectSessionsAndSubagents(root, findProject(checkout));
  const links = facts.links.map((link) => ({ ...link, found: findLinked(root, own, link) }));
  const linked = links.flatMap(({ found }) => found ?? []);
  const history = new SessionHistory(root, [...own, ...linked], warn);
  const edits = await matchingEdits(history, target, facts, linked);

  async function explained(
    session: Session,
    moments: { maker: Session; timeMs: number }[],
    knownBy: ExplainedSession['knownBy'],
  ): Promise<ExplainedSession> {
    const { id, agent, transcript, auxiliary } = session;
    const prompts = new Set<string>();
    for (const { maker, timeMs } of moments) {
      const prompt = await history.promptBefore(maker, timeMs);
      if (prompt !== undefined) prompts.add(prompt);
    }
    const resume = auxiliary ? null : suggest(root, 'resume', id, '-C', checkout);
    return { id, agent, prompts: [...prompts], transcript, resume, knownBy };
  }

  const authors = [...new Set(edits.map(({ session }) => session))];
  const sessions: ExplainedSession[] = [];
  for (const author of authors) {
    const made = edits.filter(({ session }) => session === author);
    sessions.push(await explained(author, made, linked.includes(author) ? ['content', 'link'] : ['content']));
  }
  // A line has one author. A commit may also hold what a linked session's commands wrote.
  for (const { found, session: id, agent = null, timesMs } of target.kind === 'commit' || authors.length === 0
    ? links
    : []) {
    if (!found) sessions.push({ id, agent, prompts: [], transcript: null, resume: null, knownBy: ['link'] });
    else if (!authors.includes(found))
      sessions.push(
        await explained(
          found,
          timesMs.map((timeMs) => ({ maker: found, timeMs })),
          ['link'],
        ),
      );
  }
  return { commit, subject: facts.subject, sessions };
}
