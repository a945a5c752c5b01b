#!/usr/bin/env node
import { admitToolEvent } from '../lib/admission/tool-event.ts';
import { runHook } from './support/run.ts';

runHook('pre-tool-use', ({ root, event }) => admitToolEvent(root, event));
