// The proxy saves before a wrapped server's tools. Not every server is wrapped, so the hook saves too, by the
// tool's name. Every MCP call passes here, and most are turned away before anything more is loaded.
import { isAbsolute, resolve } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { isRecord } from '../formats/json.ts';
import { expandHome, pathArguments } from '../routing/path-arguments.ts';
import { changedBy, noteChanged } from '../saves/marks.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { nameSaysWrites, withPathNames } from './tool-name.ts';

const RUNS_PROGRAMS = /shell|bash|terminal|(run|exec(ute)?|start).?(command|process)/i;

export async function saveBeforeMcpCall(root: Root, event: HookEvent): Promise<HookReply> {
  if (event.kind !== 'mcp-call' || !isAbsolute(event.cwd)) return {};
  // `serve` saves for its own tools.
  if (event.tool.includes('rootbound__')) return {};
  const [name, session] = [event.tool.split('__').at(-1) ?? '', event.caller.sessionId];
  const mayWipe = RUNS_PROGRAMS.test(name) && changedBy(root, session).length > 0;
  const typed =
    nameSaysWrites(name) && isRecord(event.input) ? pathArguments(withPathNames(name, event.input)) : [];
  const paths = typed.map((path) => resolve(event.cwd, expandHome(path, root.env.HOME)));
  if (mayWipe || paths.some((path) => exists(path)))
    return (await import('./save-mcp-call.ts')).saveForMcpCall(root, event, name, mayWipe);
  if (paths.length > 0) noteChanged(root, session, paths);
  return {};
}
