// What an MCP tool may destroy, as far as its name and its arguments tell.
import type { HookReply } from '../agents/contract/events.ts';
import type { McpEvent } from '../agents/contract/servers.ts';
import { isRecord } from '../formats/json.ts';
import { editCall } from '../guard/edit-call.ts';
import { pathArguments } from '../routing/path-arguments.ts';
import type { Root } from '../store/root.ts';
import { sourceOfEvent } from './call-source.ts';
import { saveBefore } from './save.ts';
import { deletedArguments, writtenArguments } from './tool-effect.ts';
import { wordsOf } from './tool-name.ts';

const CHANGES_A_PART = /^((multi)?edit|patch|replace|insert|append|prepend)$/;

export async function saveForMcpCall(
  root: Root,
  event: McpEvent,
  tool: string,
  mayWipe: boolean,
): Promise<HookReply> {
  const input = isRecord(event.input) ? event.input : {};
  const paths = mayWipe ? ['.'] : pathArguments(writtenArguments(tool, input));
  const partial = !mayWipe && wordsOf(tool).some((word) => CHANGES_A_PART.test(word)) ? paths : [];
  const deleted = pathArguments(deletedArguments(tool, input));
  return saveBefore(root, editCall(root, { ...sourceOfEvent(event), tool, input, paths, partial, deleted }));
}
