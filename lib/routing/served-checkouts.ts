import { isAbsolute, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import { callerName } from '../store/cwd-records.ts';
import { exists, realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import type { Connection } from './call-origin.ts';
import type { SessionRoot } from './session-root.ts';

/** The checkouts that a server has served. A call from one that is gone must not fall back to another. */
export class ServedCheckouts {
  readonly workspace: string;
  readonly project: string;
  readonly #start: Checkout;
  readonly #checkouts = new LRUCache<string, true>({ max: 1024 });
  /** A client may park a session whose worktree has gone in an empty folder, and record that from then on. */
  readonly #lastByCaller = new LRUCache<string | Connection, string>({ max: 1024 });

  constructor(workspace: Checkout) {
    this.workspace = workspace.path;
    this.#start = workspace;
    this.project = repositoryOf(workspace).path;
    this.#checkouts.set(workspace.path, true);
  }

  /** The checkout that stands for the project: the workspace, for as long as that is there. */
  anchor(): Checkout {
    return (this.#isGone(this.workspace) ? findCheckout(this.project) : undefined) ?? this.#start;
  }

  /** Whether this still serves a workspace folder that now lies in `found`. */
  serves(found: Checkout | undefined): boolean {
    const isSame = found?.path === this.workspace && found.commonDir === this.#start.commonDir;
    return isSame || this.#isGone(this.workspace);
  }

  /** Records where a call goes. It throws a `Refusal` if the caller's worktree is gone. */
  record(
    { path, rule, recorded, caller, callerCheckout, workspace }: SessionRoot,
    connection?: Connection,
  ): void {
    const name = (caller && callerName(caller)) ?? connection ?? '';
    if (rule === 'argument' || rule === 'paths') {
      // The caller said where this call goes, but its later calls still depend on where it works.
      const isKnown = recorded && (callerCheckout !== workspace || recorded.cwd === workspace);
      if (isKnown) this.#lastByCaller.set(name, callerCheckout);
    } else {
      const cwd = recorded && isAbsolute(recorded.cwd) && recorded.cwd !== path ? realPath(recorded.cwd) : '';
      const holders = cwd ? [...this.#checkouts.keys()].filter((checkout) => contains(checkout, cwd)) : [];
      if (rule === 'workspace')
        this.#refuseGone([...holders, this.#lastByCaller.get(name) ?? [], this.workspace].flat(), path);
      // What is left of a worktree may lie inside the checkout that the call would go to.
      else
        this.#refuseGone(
          holders.filter((checkout) => checkout !== path && contains(path, checkout)),
          path,
        );
      if (rule !== 'workspace' && rule !== 'shell') this.#lastByCaller.set(name, path);
    }
    this.#checkouts.set(path, true).set(callerCheckout, true);
  }

  #isGone(checkout: string): boolean {
    return checkout !== this.project && !exists(join(checkout, '.git'));
  }

  #refuseGone(checkouts: string[], fallback: string): void {
    const gone = checkouts.find((checkout) => this.#isGone(checkout));
    if (gone === undefined) return;
    throw new Refusal(
      `The call is meant for the worktree ${gone}, which has been removed. It was not sent to ${fallback}. ` +
        'Change to another checkout, or name one in a repo_root argument.',
    );
  }
}
