import { basename, join } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { checkoutAt } from '../checkout/checkout.ts';
import { type GitPlace, gitText } from '../checkout/git.ts';
import { listWorktrees } from '../checkout/pointers.ts';
import { findProject } from '../checkout/project.ts';
import { editsBehind, type MatchingEdit } from '../sessions/authorship/authors.ts';
import { isSameFile, type Prompt, SessionHistory } from '../sessions/authorship/recorded-edits.ts';
import { projectSessionsAndSubagents } from '../sessions/find.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { findLinked, type SessionName } from './linked-session.ts';
import { parseLink } from './links.ts';
import { readNotes } from './notes.ts';
import { filesOf } from './target-files.ts';
import type { Target } from './target.ts';
import { sessionsInTrailers } from './trailer.ts';

/** `transcript`, `show` and `resume` are null if this root does not have the session. */
export interface ExplainedSession {
  id: string;
  agent: string | null;
  /** Oldest first. Those behind its edits, or with a link alone the last one before each of its commits. */
  prompts: string[];
  transcript: string | null;
  show: string | null;
  resume: string | null;
  knownBy: ('content' | 'link')[];
  /** A session in another checkout wrote the same, and nothing tells whose work this is. */
  tie: boolean;
}

/** `commit` and `subject` are null for a line that is not committed. */
interface Explanation {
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
  const trailers = sessionsInTrailers(message).filter(
    (session) => !noted.some((link) => link.session === session),
  );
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

/** The linked worktree whose reflog says that a commit was made in it. In main, people also commit what they squash. */
function committedIn(checkout: string, commit: string): string | undefined {
  const project = findProject(checkout);
  const made = new RegExp(`^\\w+ ${commit} .*\\tcommit`, 'm');
  return (project.kind === 'repository' ? listWorktrees(project.commonDir) : []).find(({ path }) => {
    const gitDir = checkoutAt(path)?.gitDir;
    return gitDir && made.test(readText(join(gitDir, 'logs/HEAD'), LIMITS.dataFile) ?? '');
  })?.path;
}

async function matchingEdits(
  history: SessionHistory,
  target: Target,
  facts: CommitFacts,
  linked: Session[],
): Promise<MatchingEdit[]> {
  const checkout = target.place.cwd;
  const files = filesOf(target, facts.parent);
  const edits = await history.editsOf(files.flatMap(({ names }) => names));
  const origin = target.kind === 'uncommitted line' ? checkout : committedIn(checkout, target.commit);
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
          isHere: ({ path }) =>
            origin !== undefined && file.names.some((name) => path === join(origin, name)),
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
    moments: { maker: Session; timeMs: number; isTie?: boolean }[],
    knownBy: ExplainedSession['knownBy'],
  ): Promise<ExplainedSession> {
    const { id, agent, transcript, auxiliary } = session;
    const asked: Prompt[] = [];
    for (const { maker, timeMs } of moments) asked.push(...(await history.promptsBefore(maker, timeMs)));
    const prompts = [...new Set(asked.map(({ text }) => text))];
    const place = asked[0] ? ['--from', String(asked[0].turn)] : [];
    const show = suggest(root, 'show', id, ...place, '-C', checkout);
    const resume = auxiliary ? null : suggest(root, 'resume', id, '-C', checkout);
    const tie = moments.length > 0 && moments.every(({ isTie }) => isTie);
    return { id, agent, prompts, transcript, show, resume, knownBy, tie };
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
    if (!found)
      sessions.push({
        id,
        agent,
        prompts: [],
        transcript: null,
        show: null,
        resume: null,
        knownBy: ['link'],
        tie: false,
      });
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
