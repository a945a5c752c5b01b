// Which child a request goes to, and whether it may.
import { isAbsolute, resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { declaresWrites } from '../../ledger/tool-call.ts';
import type { ToolCall } from '../../routing/call-origin.ts';
import { guardEdit } from '../../routing/edit-guard.ts';
import { expandHome, pathArguments } from '../../routing/path-arguments.ts';
import { type RoutingOptions, type SessionRoot, sessionRootFrom } from '../../routing/session-root.ts';
import type { Root } from '../../store/root.ts';
import { realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { type Conversation, within } from './conversation.ts';
import type { ServerCommand } from './launch.ts';
import { type Fields, fieldsOf, resultOf } from './messages.ts';
import type { Peer } from './peer.ts';
import { rootUris } from './roots.ts';
import { Served } from './served.ts';

const ROOTS_WAIT_MS = 10_000;

export interface RouterOptions {
  root: Root;
  server: ServerCommand;
  /** Tools that always go to the workspace's child. */
  sharedTools: string[];
}

export class Router {
  readonly #options: RouterOptions;
  readonly #client: Peer;
  readonly #conversation: Conversation;
  readonly #served: Served;

  constructor(options: RouterOptions, workspace: Checkout, client: Peer, conversation: Conversation) {
    this.#options = options;
    this.#client = client;
    this.#conversation = conversation;
    this.#served = new Served(workspace);
  }

  get project(): string {
    return this.#served.project;
  }

  async route(call: ToolCall, options: RoutingOptions): Promise<SessionRoot> {
    const listRoots = (): Promise<string[]> => this.#listRoots();
    const routed = await sessionRootFrom(this.#options.root, this.#served.anchor(), call, {
      ...options,
      listRoots,
    });
    this.#served.admit(routed);
    return routed;
  }

  /** `tool` is the tool's declaration. */
  async routeTool(call: ToolCall, tool: Fields): Promise<SessionRoot> {
    const { root, server, sharedTools } = this.#options;
    const isShared = sharedTools.includes(call.name);
    const routed = isShared
      ? await sessionRootFrom(root, this.#served.anchor(), call, { paths: [] })
      : await this.route(call, { readOnly: fieldsOf(tool.annotations).readOnlyHint === true });
    if (declaresWrites(tool)) {
      const paths = pathArguments(call.arguments).map((path) => expandHome(path, root.env.HOME));
      const cwd = routed.path === this.#served.workspace ? server.cwd : routed.path;
      // The user has said that a shared tool acts on the workspace. Any other acts on its checkout at the least.
      const targets = isShared
        ? paths.filter((path) => isAbsolute(path))
        : (paths.length > 0 ? paths : ['.']).map((path) => resolve(cwd, path));
      await this.#guard(routed, call, targets);
    }
    return isShared ? { ...routed, path: this.#served.workspace } : routed;
  }

  async #guard(routed: SessionRoot, call: ToolCall, targets: string[]): Promise<void> {
    // `repo_root` only chooses the checkout: what is written there decides.
    const written =
      routed.rule === 'argument' ? targets.filter((path) => realPath(path) !== routed.path) : [];
    const paths = written.length > 0 ? written : targets;
    const verdict = await guardEdit(this.#options.root, routed.callerCheckout, paths);
    if (!verdict) return;
    if (verdict.decision === 'deny') throw new Refusal(verdict.reason);
    const { elicitation } = this.#conversation.capabilities;
    const modes = fieldsOf(elicitation);
    if (!elicitation || (modes.url && !modes.form)) {
      throw new Refusal(
        `${verdict.reason}\nThe edit guard is set to ask, but this client cannot ask the user.`,
      );
    }
    const answer = await this.#client.ask('elicitation/create', {
      message: `${verdict.reason}\nLet ${call.name} write there all the same?`,
      requestedSchema: { type: 'object', properties: {} },
    });
    if (resultOf(answer).action !== 'accept')
      throw new Refusal(`${verdict.reason}\nThe user did not allow it.`);
  }

  async #listRoots(): Promise<string[]> {
    if (!this.#conversation.capabilities.roots) return [];
    const answer = await within(ROOTS_WAIT_MS, this.#client.ask('roots/list'));
    if (answer) return rootUris(answer);
    throw new Refusal("The client did not answer roots/list, so the call's checkout is unknown.");
  }
}
