#!/usr/bin/env node
import { saveBeforeMcpCall } from '../lib/admission/save-mcp.ts';
import { admitToolEvent } from '../lib/admission/tool-event.ts';
import { noticeOfUnwrappedServer } from '../lib/admission/unwrapped-server.ts';
import { runHook } from './support/run.ts';

runHook(
  'pre-tool-use',
  ({ root, event }) => admitToolEvent(root, event),
  ({ root, event }) => saveBeforeMcpCall(root, event),
  ({ root, agent, event }) => noticeOfUnwrappedServer(root, agent, event),
);
