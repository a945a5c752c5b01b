#!/usr/bin/env node
import { admitCommandEvent } from '../lib/admission/command-event.ts';
import { runHook } from './support/run.ts';

runHook('pre-shell', ({ root, event }) =>
  admitCommandEvent(root, event, [event.install, import.meta.dirname].join('\0')),
);
