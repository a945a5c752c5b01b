#!/usr/bin/env node
import { placeAt } from '../lib/checkout/git.ts';
import { refreshInBackground } from '../lib/code/background.ts';
import { prepareNewWorktree } from '../lib/install/git-hooks/prepare.ts';
import { registerCheckout } from '../lib/sessions/register.ts';
import { runGitHook, say } from './support/git-hook.ts';

runGitHook(
  ({ root, place }) => prepareNewWorktree(root, place.cwd).forEach(say),
  ({ root, place }) => {
    const warning = registerCheckout(root, place.cwd);
    if (warning) say(`warning: ${warning}`);
  },
  ({ root, place }) => refreshInBackground({ ...root, env: placeAt(root, place.cwd).env }, place.cwd),
);
