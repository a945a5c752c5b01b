#!/usr/bin/env node
import { admitToolEvent } from '../lib/admission/tool-event.ts';
import { noticeOfUnwrappedServer } from '../lib/admission/unwrapped-server.ts';
import { runHook } from './support/run.ts';

runHook(
  'pre-tool-use',
  ({ root, event }) => admitToolEvent(root, event),
  ({ root, agent, event }) => noticeOfUnwrappedServer(root, agent, event),
);
