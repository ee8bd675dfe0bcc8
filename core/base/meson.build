pool_sources = files('cpu.c', 'pool.c')
# The pool's threads sleep in its code between renders.
pool_link_args = ['-Wl,-z,nodelete']

core_sources += pool_sources + files('arena.c', 'blocks.c', 'diagnostics.c', 'matrix.c', 'module.c', 'once_table.c', 'ranges.c', 'strings.c')
