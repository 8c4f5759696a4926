pass_sources += files(
  'dispatch.c', 'form.c', 'gpu_code.c', 'requests.c', 'storage.c', 'sums.c', 'work.c')
