#!/usr/bin/env node
import { presentCommitters } from '../lib/commits/committers.ts';
import { linkCommit, registerLinked } from '../lib/commits/link.ts';
import { sessionsInArguments } from '../lib/commits/links.ts';
import { runGitHook, say } from './support/git-hook.ts';

const [commit = '', originsFile = '', ...words] = process.argv.slice(2);
let sessions = sessionsInArguments(words);

runGitHook(
  ({ root }) => {
    sessions = presentCommitters(root, sessions);
  },
  ({ place }) => linkCommit(place, commit, originsFile, sessions),
  async ({ root, place }) => {
    for (const warning of await registerLinked(root, place.cwd, sessions)) say(`warning: ${warning}`);
  },
);
