#!/usr/bin/env node
import { admitCommandEvent } from '../lib/admission/command-event.ts';
import { runHook } from './support/run.ts';

runHook('pre-shell', ({ root, event, args }) =>
  admitCommandEvent(root, event, [event.install, import.meta.dirname, ...args].join('\0')),
);
