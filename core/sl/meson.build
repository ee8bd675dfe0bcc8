core_sources += files(
  'builder.c', 'calls.c', 'condition.c', 'dependence.c', 'finish.c', 'guards.c', 'lexer.c', 'library.c',
  'lower_call.c', 'lower_control.c', 'lower_expression.c', 'macros.c', 'operations.c', 'parse_declaration.c',
  'parse_expression.c', 'parse_statement.c', 'parser.c', 'preprocessor.c', 'preshader.c', 'shader.c',
  'specialise.c', 'text.c', 'typing.c', 'weights.c',
)
