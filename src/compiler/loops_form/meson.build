pass_sources += files(
  # From a kernel to the code of one thread
  'budget.c', 'call_trees.c', 'callees.c', 'flatten.c', 'form.c', 'gangs.c', 'lane_calls.c',
  'lane_loops.c', 'locals.c', 'obstacles.c', 'offsets.c', 'parameters.c', 'scalars.c', 'screen.c',
  'spins.c', 'steps.c', 'whole_accesses.c',
  # From that to the code of a gang
  'accesses.c', 'atomics.c', 'by_lanes.c', 'conditions.c', 'copies.c', 'counts.c', 'fetches.c', 'flow.c',
  'groups.c', 'halves.c', 'indices.c', 'linear.c', 'masked.c', 'matrices.c', 'meetings.c',
  'members.c', 'operations.c', 'prefetch.c', 'routines.c', 'scatter.c', 'shapes.c', 'tables.c',
  'values.c', 'vectors.c', 'watches.c', 'widen.c',
  # From that to the code of a block
  'cuts.c', 'regions.c')
