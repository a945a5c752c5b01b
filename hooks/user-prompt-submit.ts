#!/usr/bin/env node
import { admitPrompt } from '../lib/admission/prompt.ts';
import { runHook } from './support/run.ts';

runHook(
  'user-prompt-submit',
  async ({ root, event }) =>
    (await import('../lib/admission/save-turn.ts')).saveTurn(root, event, 'user-prompt-submit'),
  ({ root, agent, event }) => admitPrompt(root, agent, event),
);
