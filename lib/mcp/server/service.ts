import { Repeats } from '../../code/search/repeats.ts';
import { createShellCwds } from '../../routing/shell-cwds.ts';
import type { Root } from '../../store/root.ts';
import { bashTool } from './bash-tool.ts';
import type { Service, Tool } from './call.ts';
import { editTool, readTool } from './file-tools.ts';
import { searchTool } from './search-tool.ts';
import type { ToolName } from './tool-names.ts';

const TOOLS: Record<ToolName, Tool> = {
  code_search: searchTool,
  read: readTool,
  edit: editTool,
  bash: bashTool,
};

/** It touches nothing on the disk until a tool is called. */
export const createService = (root: Root, folder: string, names: ToolName[]): Service => ({
  root,
  folder,
  tools: new Map(names.map((name) => [name, TOOLS[name]])),
  repeats: new Repeats(),
  shellCwds: createShellCwds(),
});
