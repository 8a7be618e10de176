test_categories:
  quick:
    test_paths: [tests]
    pytest_markers: [unit]
    labels: [quick]
  standard:
    test_paths: [tests]
    pytest_markers: [unit, pre_checkin]
    labels: [standard]
  full:
    test_paths: [tests]
    parallel_workers: 2
    labels: [comprehensive, full]

execution_settings:
  category_timeouts: {quick: 60, standard: 300, full: 1800}
