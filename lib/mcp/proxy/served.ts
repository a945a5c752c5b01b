import { isAbsolute, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type Checkout, findCheckout } from '../../checkout/checkout.ts';
import { repositoryOf } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import type { SessionRoot } from '../../routing/session-root.ts';
import { callerName } from '../../store/cwd-records.ts';
import { exists, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';

/** The worktrees that the proxy has served. A call from one that is gone must not fall back to another checkout. */
export class Served {
  readonly workspace: string;
  readonly project: string;
  readonly #start: Checkout;
  readonly #checkouts = new Set<string>();
  /** Claude Code parks a session whose worktree has gone in an empty folder, and records that from then on. */
  readonly #lastByCaller = new LRUCache<string, string>({ max: 1024 });

  constructor(workspace: Checkout) {
    this.workspace = workspace.path;
    this.#start = workspace;
    this.project = repositoryOf(workspace).path;
    this.#checkouts.add(workspace.path);
  }

  /** The checkout that stands for the project: the workspace, for as long as that is there. */
  anchor(): Checkout {
    return (this.#isGone(this.workspace) ? findCheckout(this.project) : undefined) ?? this.#start;
  }

  /** Takes note of a call, or refuses it. */
  admit({ path, rule, recorded, caller }: SessionRoot): void {
    const name = (caller && callerName(caller)) ?? '';
    const cwd = recorded && isAbsolute(recorded.cwd) && recorded.cwd !== path ? realPath(recorded.cwd) : '';
    if (rule === 'workspace') {
      const holders = [...this.#checkouts].filter((checkout) => contains(checkout, cwd));
      this.#refuseGone([...holders, this.#lastByCaller.get(name) ?? [], this.workspace].flat(), path);
    } else if (rule !== 'argument' && rule !== 'paths') {
      // What is left of a worktree may lie inside the checkout that the call would go to.
      const nested = [...this.#checkouts].filter((checkout) => checkout !== path && contains(path, checkout));
      this.#refuseGone(
        nested.filter((checkout) => contains(checkout, cwd)),
        path,
      );
      this.#lastByCaller.set(name, path);
    }
    this.#checkouts.add(path);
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
