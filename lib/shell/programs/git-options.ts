// Apart from git's tables, which the ledger's first look at a command must not load.

/** The options before a subcommand that take the next word. No other does. */
export const GIT_VALUED = '-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source';
