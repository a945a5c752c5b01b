#!/usr/bin/env node
import { recordOutcomeEvent } from '../lib/admission/command-event.ts';
import { runHook } from './support/run.ts';

runHook('post-shell', ({ root, event }) => recordOutcomeEvent(root, event));
