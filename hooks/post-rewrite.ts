#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { carryLinks } from '../lib/commits/rewrite.ts';
import { runGitHook } from './support/git-hook.ts';

runGitHook(({ place, args: [command = '', gitDir = ''] }) =>
  carryLinks(place, command, gitDir, readFileSync(0, 'utf8')),
);
