import { derivedId } from '../agents/shared/transcripts/derived-id.ts';
import { agents } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { findProject } from '../checkout/project.ts';
import { allSessions, findSession } from '../sessions/find.ts';
import { registerSession } from '../sessions/register.ts';
import type { Root } from '../store/root.ts';

/** A trailer names no agent. */
export interface SessionName {
  agent?: string | undefined;
  session: string;
}

const agentsFor = ({ agent }: SessionName): typeof agents =>
  agents.filter(({ name }) => agent === undefined || name === agent);

/** Returns a warning, if there is one. */
export function findAndRegister(root: Root, cwd: string, name: SessionName): string | undefined {
  const found = findSession(root, name.session, findProject(cwd), agentsFor(name));
  return found && registerSession(root, { ...found, cwd: found.cwd ?? cwd });
}

/** The millisecond at which a version 7 UUID was made. Every copy's id keeps it, however often it is carried. */
const birthOf = (id: string): string | undefined => /^[\da-f]{8}-[\da-f]{4}-7/.exec(id)?.[0];

/** The session that a link names. In a copied project that is the session's copy, which may have a new id. */
export function findLinked(root: Root, ofProject: Session[], name: SessionName): Session | undefined {
  const { session: id } = name;
  const own = ofProject.filter(({ agent }) => agent === (name.agent ?? agent));
  const birth = birthOf(id);
  return (
    own.find((session) => session.id === id) ??
    own.find((session) => session.id === derivedId(id, session.cwd ?? '')) ??
    own.find((session) => birth !== undefined && birthOf(session.id) === birth) ??
    allSessions(root, agentsFor(name)).find((session) => session.id === id)
  );
}
