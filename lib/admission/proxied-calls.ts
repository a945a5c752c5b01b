// The calls of a server behind the proxy, of whose tools only their declarations are known.
import { isAbsolute, resolve } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import type { Edit } from '../guard/edit-call.ts';
import { type DeclaredTool, isSelectedTool, runInSlot } from '../ledger/tool-call.ts';
import type { McpCall } from '../routing/call-origin.ts';
import { expandHome, pathArguments } from '../routing/path-arguments.ts';
import { ServedCheckouts } from '../routing/served-checkouts.ts';
import { type SessionRoot, sessionRoot, sessionRootFrom } from '../routing/session-root.ts';
import { readConfigAt } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { realPath } from '../system/files.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import { sourceOfRouted } from './call-source.ts';
import { joinLines } from './lines.ts';
import { type Confirm, enforce } from './objection.ts';
import { routeAmong } from './route.ts';
import { deletedArguments, toolEffect, writtenArguments } from './tool-effect.ts';
import { admitEdit, previewEdit } from './write.ts';

type Annotations = NonNullable<DeclaredTool['annotations']>;

/** What the user has said of a server's tools, by name. */
export interface ToolLists {
  /** Tools that always go to the workspace. */
  sharedTools: string[];
  /** Tools to run at most once, besides those that the settings name. */
  once: string[];
  writes: string[];
  reads: string[];
}

export interface AdmittedCall extends SessionRoot {
  /** What the caller must be told with the answer. */
  warning?: string | undefined;
}

interface ProxiedServer extends ToolLists {
  /** Tells this server from another that the same call passes through. */
  name: string;
  /** Where it was started, and the checkout that holds that folder, if any does. */
  cwd: string;
  workspace: Checkout | undefined;
}

/** What can be asked of the client in the middle of a call. */
export interface ClientQuestions {
  listRoots: () => Promise<string[]>;
  /** Undefined if the client cannot ask the user. */
  confirm: Confirm | undefined;
}

/** Sends an admitted call, in a slot if it needs one. A `send` that rejects leaves that slot UNKNOWN. */
export type Sender = <T>(send: () => Promise<T>, signal: AbortSignal) => Promise<T>;

const hasPaths = (call: McpCall): boolean =>
  pathArguments({ ...call.arguments, repo_root: undefined }).length > 0;

export class ProxiedCalls {
  readonly #root: Root;
  readonly #server: ProxiedServer;
  /** Undefined outside a repository. */
  readonly #served: ServedCheckouts | undefined;

  constructor(root: Root, server: ProxiedServer) {
    this.#root = root;
    this.#server = server;
    this.#served = server.workspace && new ServedCheckouts(server.workspace);
  }

  /** The checkout for a request that only reads, such as that for a resource or a prompt. */
  async routeRead(call: McpCall, { listRoots }: ClientQuestions): Promise<string> {
    if (!this.#served) return this.#server.cwd;
    return (await routeAmong(this.#root, this.#served, call, { readOnly: true, listRoots })).path;
  }

  /** Routes and guards a tool call. It throws a `Refusal` for one that may not run. */
  async admit(
    call: McpCall,
    annotations: Annotations,
    { listRoots, confirm }: ClientQuestions,
  ): Promise<AdmittedCall> {
    const [root, served] = [this.#root, this.#served];
    if (!served) return sessionRoot(root, this.#server.cwd, call);
    const isShared = this.#server.sharedTools.includes(call.name);
    const effect = toolEffect({ name: call.name, annotations }, this.#server);
    const routed = isShared
      ? await sessionRootFrom(root, served.anchor(), call, { paths: [] })
      : await routeAmong(root, served, call, { readOnly: effect === 'reads', listRoots });
    const edit = (): Edit => ({
      ...sourceOfRouted(routed, confirm),
      tool: call.name,
      input: call.arguments,
      paths: this.#writtenPaths(call, routed, isShared),
      deleted: this.#resolved(deletedArguments(call.name, call.arguments), routed, isShared),
      ignoresBinding: !hasPaths(call),
    });
    let warning;
    if (effect === 'writes') {
      const { objection, notice } = await admitEdit(root, edit());
      await enforce({ objection, notice }, call.name, confirm);
      warning = notice;
    } else if (effect === 'unknown') {
      // Settings that cannot be read may have named this tool as one to run once.
      const { warnings } = readConfigAt(root, routed.path, served.project);
      const stray = hasPaths(call) ? await this.#warningFor(edit()) : undefined;
      warning = joinLines(...warnings.map((text) => `rootbound: ${text}`), stray);
    }
    return { ...routed, warning, ...(isShared && { path: served.workspace }) };
  }

  /** A tool that may or may not write is never refused. It is told what a writer would have been. */
  async #warningFor(edit: Edit): Promise<string | undefined> {
    const reason = await previewEdit(this.#root, edit).then((found) => found?.reason, describeError);
    return reason && `rootbound: ${edit.tool} was run as given. ${reason}`;
  }

  senderFor(
    call: McpCall,
    annotations: Annotations,
    { path: checkout, caller, callId }: SessionRoot,
  ): Sender {
    if (!this.#needsSlot(call.name, annotations, checkout)) return (send) => send();
    const slot = {
      server: this.#server.name,
      tool: call.name,
      input: call.arguments,
      checkout,
      caller,
      callId,
    };
    return (send, signal) =>
      runInSlot(this.#root, { ...slot, signal }, () =>
        send().catch((error: unknown) => {
          throw new Refusal(
            `${describeError(error)}\nWhether it took effect is UNKNOWN, so a retry will be held.`,
            suggest(this.#root, 'slots', '--unknown'),
          );
        }),
      );
  }

  #resolved(args: Record<string, unknown>, routed: SessionRoot, isShared: boolean): string[] {
    const paths = pathArguments(args).map((path) => expandHome(path, this.#root.env.HOME));
    const cwd = routed.path === this.#served?.workspace ? this.#server.cwd : routed.path;
    // The user has said that a shared tool acts on the workspace.
    return isShared ? paths.filter((path) => isAbsolute(path)) : paths.map((path) => resolve(cwd, path));
  }

  #writtenPaths(call: McpCall, routed: SessionRoot, isShared: boolean): string[] {
    const args = writtenArguments(call.name, call.arguments);
    // A tool with no path acts on its checkout at the least.
    const targets = this.#resolved(pathArguments(args).length > 0 ? args : { path: '.' }, routed, isShared);
    // `repo_root` only chooses the checkout: what is written there decides.
    const inside = routed.rule === 'argument' ? targets.filter((path) => realPath(path) !== routed.path) : [];
    return inside.length > 0 ? inside : targets;
  }

  #needsSlot(name: string, annotations: Annotations, checkout: string): boolean {
    if (isSelectedTool({ name, annotations }, this.#server.once)) return true;
    return isSelectedTool({ name }, readConfigAt(this.#root, checkout, this.#served?.project).once.tools);
  }
}
