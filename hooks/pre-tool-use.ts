#!/usr/bin/env node
import { isAbsolute } from 'node:path';
import { typedPath } from '../lib/paths/containment.ts';
import { guardEdit } from '../lib/routing/edit-guard.ts';
import { quickDigest, recordCall, resourceReadId } from '../lib/store/call-records.ts';
import { recordCallerCwd } from './support/record.ts';
import { type HookPart, runHook } from './support/run.ts';

const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

const recordMcpCall: HookPart = ({ root, payload, client }) => {
  const { sessionId, agentId, cwd, toolName, toolUseId, toolInput } = payload;
  const record = (callId: string, tool: string, input: unknown): void =>
    recordCall(root, callId, { client, sessionId, agentId, cwd, tool, digest: quickDigest(input) });
  const { uri } = toolInput;
  if (toolName.startsWith('mcp__')) record(toolUseId, toolName, toolInput);
  if (toolName === 'ReadMcpResourceTool') record(resourceReadId(uri), 'resources/read', { uri });
};

const guardFileEdit: HookPart = async ({ root, payload: { cwd, toolName, toolInput } }) => {
  const file = toolInput.file_path ?? toolInput.notebook_path;
  if (!EDIT_TOOLS.includes(toolName) || typeof file !== 'string' || !isAbsolute(cwd)) return {};
  return { permission: await guardEdit(root, cwd, [typedPath(file, cwd, root.env.HOME ?? '~')]) };
};

runHook(recordCallerCwd, recordMcpCall, guardFileEdit);
