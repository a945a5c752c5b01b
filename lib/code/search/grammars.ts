import { extname } from 'node:path';

const FUNCTION = '[(arrow_function) (function_expression) (generator_function) (class)]';
const BINDING = `(variable_declarator name: [
  (identifier) @name
  (array_pattern (identifier) @name)
])`;
const DECLARATION = `[(lexical_declaration ${BINDING}) (variable_declaration ${BINDING})]`;

const SCRIPT = `
  (function_declaration name: (_) @name)
  (generator_function_declaration name: (_) @name)
  (function_expression name: (_) @name)
  (class_declaration name: (_) @name)
  (class name: (_) @name)
  (method_definition name: (_) @name)
  (variable_declarator name: (identifier) @name value: ${FUNCTION})
  (pair key: (property_identifier) @name value: ${FUNCTION})
  (assignment_expression left: (member_expression property: (_) @name) right: ${FUNCTION})
  (program ${DECLARATION})
  (export_statement declaration: ${DECLARATION})
  (export_statement declaration: (_ (variable_declarator
    name: (object_pattern (shorthand_property_identifier_pattern) @name))))`;

const TYPESCRIPT = `${SCRIPT}
  (function_signature name: (_) @name)
  (abstract_class_declaration name: (_) @name)
  (interface_declaration name: (_) @name)
  (type_alias_declaration name: (_) @name)
  (enum_declaration name: (_) @name)
  (enum_body name: (_) @name)
  (enum_assignment name: (_) @name)
  (internal_module name: (_) @name)
  (method_signature name: (_) @name)
  (abstract_method_signature name: (_) @name)
  (public_field_definition name: (_) @name)
  (interface_body (property_signature name: (_) @name))
  (ambient_declaration ${DECLARATION})`;

const ASSIGNMENT = `(expression_statement (assignment left: [(identifier) @name (pattern_list (identifier) @name)]))`;

/** For each tree-sitter grammar, a query that captures the names that a file defines. Local variables are left out. */
export const DEFINITION_QUERIES = {
  javascript: `${SCRIPT} (field_definition property: (_) @name)`,
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  python: `
    (function_definition name: (_) @name)
    (class_definition name: (_) @name)
    (type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]))
    (module ${ASSIGNMENT})
    (class_definition body: (block ${ASSIGNMENT}))`,
  go: `
    (function_declaration name: (_) @name)
    (method_declaration name: (_) @name)
    (method_elem name: (_) @name)
    (type_spec name: (_) @name)
    (type_alias name: (_) @name)
    (field_declaration (field_identifier) @name)
    (const_spec (identifier) @name)
    (source_file (var_declaration [(var_spec (identifier) @name) (_ (var_spec (identifier) @name))]))`,
  rust: [
    ...[
      'function',
      'function_signature',
      'struct',
      'enum',
      'union',
      'trait',
      'type',
      'const',
      'static',
      'mod',
    ].map((item) => `${item}_item`),
    'macro_definition',
    'associated_type',
    'enum_variant',
    'field_declaration',
  ]
    .map((node) => `(${node} name: (_) @name)`)
    .join('\n'),
};

export type Grammar = keyof typeof DEFINITION_QUERIES;

const EXTENSIONS: Record<Grammar, string[]> = {
  javascript: ['.js', '.jsx', '.mjs', '.cjs'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  python: ['.py', '.pyi'],
  go: ['.go'],
  rust: ['.rs'],
};

export const grammarOf = (file: string): Grammar | undefined =>
  (Object.keys(EXTENSIONS) as Grammar[]).find((grammar) => EXTENSIONS[grammar].includes(extname(file)));
