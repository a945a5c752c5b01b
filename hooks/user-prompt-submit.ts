#!/usr/bin/env node
import { admitPrompt } from '../lib/admission/prompt.ts';
import { saveTurn } from '../lib/admission/save-turn.ts';
import { runHook } from './support/run.ts';

runHook(
  'user-prompt-submit',
  ({ root, event }) => saveTurn(root, event, 'user-prompt-submit'),
  ({ root, agent, event }) => admitPrompt(root, agent, event),
);
