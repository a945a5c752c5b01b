#!/usr/bin/env node
import { saveTurn } from '../lib/admission/save-turn.ts';
import { carryRemovedWorktrees } from './support/removed-worktrees.ts';
import { runHook } from './support/run.ts';
import { registerCaller } from './support/session.ts';
import { freeRefusedSlots } from './support/slots.ts';

runHook(
  'session-end',
  ({ root, event }) => saveTurn(root, event, 'session-end'),
  freeRefusedSlots,
  registerCaller,
  carryRemovedWorktrees,
);
