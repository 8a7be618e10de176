# hipDNN's superbuild in ROCm/rocm-libraries. docs/existing-trees.md describes the keys.
components:
  hipdnn: { prefix: hipdnn }
  miopen: { prefix: miopen-provider }
  hipblaslt: { prefix: hipblaslt-provider }
  hip-kernel: { prefix: hip-kernel-provider, fallback: dnn-providers/hip-kernel-provider/src }
  integration-tests: { prefix: hipdnn-integration-tests }
scopes:
  unit: [unit_test, unit]
  integration: [integration_test, integration]
  external-integration: [external_integration_test]
command_scope: external-integration
engine_option: --test-engine
