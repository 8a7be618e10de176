test_categories:
  quick:
    test_patterns: ["Smoke/*"]
    labels: [quick]
  standard:
    test_patterns: ["*"]
    labels: [standard, comprehensive, full]

exclude_gpu:
  exclude_gpu_gfx115X:
    test_patterns: ["Full/*"]  # too large for an integrated GPU
    labels: [standard, ex_gpu_gfx115X]

execution_settings:
  category_timeouts: {quick: 300, standard: 1800}
