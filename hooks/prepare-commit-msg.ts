#!/usr/bin/env node
import { presentCommitters } from '../lib/commits/committers.ts';
import { sessionsInArguments } from '../lib/commits/links.ts';
import { addTrailers } from '../lib/commits/trailer.ts';
import { runGitHook } from './support/git-hook.ts';

runGitHook(({ root, place, args: [file = '', source = '', ...words] }) => {
  const sessions = presentCommitters(root, sessionsInArguments(words)).map(({ session }) => session);
  addTrailers(root, place, file, source, sessions);
});
