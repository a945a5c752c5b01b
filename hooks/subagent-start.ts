#!/usr/bin/env node
import { recordCallerCwd } from './support/record.ts';
import { runHook } from './support/run.ts';
import { registerCaller } from './support/session.ts';
import { readyCheckout } from './support/worktree.ts';

runHook(recordCallerCwd, registerCaller, readyCheckout);
