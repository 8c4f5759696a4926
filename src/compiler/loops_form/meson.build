pass_sources += files(
  # From a kernel to the code of one thread
  'call_trees.c', 'callees.c', 'flatten.c', 'form.c', 'lane_calls.c', 'locals.c', 'obstacles.c', 'parameters.c',
  'scalars.c', 'spins.c', 'steps.c', 'whole_accesses.c',
  'clone.c', 'gangs.c', 'indices.c', 'lane_loops.c', 'offsets.c',
  # From that to the code of a gang
  'accesses.c', 'by_lanes.c', 'conditions.c', 'flow.c', 'linear.c', 'meetings.c', 'operations.c',
  'shapes.c', 'tables.c', 'values.c', 'vectors.c', 'widen.c',
  'atomics.c', 'budget.c', 'groups.c', 'halves.c', 'prefetch.c', 'matrices.c', 'scatter.c',
  # From that to the code of a block
  'cuts.c', 'regions.c')
