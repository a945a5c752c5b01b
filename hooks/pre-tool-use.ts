#!/usr/bin/env node
import { isAbsolute, resolve } from 'node:path';
import { guardEdit } from '../lib/routing/edit-guard.ts';
import { quickDigest, recordCall } from '../lib/store/call-records.ts';
import { recordCallerCwd } from './support/record.ts';
import { type HookPart, runHook } from './support/run.ts';

const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

const recordMcpCall: HookPart = ({ root, payload, client }) => {
  const { sessionId, agentId, cwd, toolName: tool, toolUseId, toolInput } = payload;
  if (!tool.startsWith('mcp__')) return;
  recordCall(root, toolUseId, { client, sessionId, agentId, cwd, tool, digest: quickDigest(toolInput) });
};

const guardFileEdit: HookPart = async ({ root, payload: { cwd, toolName, toolInput } }) => {
  const file = toolInput.file_path ?? toolInput.notebook_path;
  if (!EDIT_TOOLS.includes(toolName) || typeof file !== 'string' || !isAbsolute(cwd)) return {};
  return { permission: await guardEdit(root, cwd, [resolve(cwd, file)]) };
};

runHook(recordCallerCwd, recordMcpCall, guardFileEdit);
