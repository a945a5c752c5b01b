#!/usr/bin/env node
import { recordCallerCwd } from './support/record.ts';
import { runHook } from './support/run.ts';

runHook(recordCallerCwd);
