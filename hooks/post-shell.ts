#!/usr/bin/env node
import { sourceOfEvent } from '../lib/admission/call-source.ts';
import { recordOutcomeEvent } from '../lib/admission/command-event.ts';
import { compareAfter } from '../lib/admission/save-after.ts';
import { runHook } from './support/run.ts';

runHook(
  'post-shell',
  ({ root, event }) => recordOutcomeEvent(root, event),
  ({ root, event }) =>
    event.kind === 'outcome' ? compareAfter(root, sourceOfEvent(event), event.command) : {},
);
