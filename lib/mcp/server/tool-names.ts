export const TOOL_NAMES = ['code_search', 'read', 'edit', 'bash'] as const;

export type ToolName = (typeof TOOL_NAMES)[number];
