#!/usr/bin/env node
import { reportBorrowedCode } from './support/others.ts';
import { runHook } from './support/run.ts';
import { bindCaller, registerCaller } from './support/session.ts';
import { readyCheckout } from './support/worktree.ts';

runHook('post-tool-use', bindCaller, registerCaller, readyCheckout, reportBorrowedCode);
