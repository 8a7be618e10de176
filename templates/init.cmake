# A proposal: no file was changed. First run `hth modules cmake/hth` in the project.

# In the top CMakeLists.txt, after project():
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake/hth")
include(HipTestHierarchy)
{%- if !catch_trees.is_empty() %}
hip_test_discover_variants(FALLBACK HOST)
{%- endif %}
{%- for tree in catch_trees %}
hip_test_catch_tree({{ tree|cmake }})
{%- endfor %}
{%- for (file, proposals) in files %}
{% for proposal in proposals %}
{%- match proposal.arguments %}
{%- when Ok(arguments) %}
# {{ file }}:{{ proposal.line }}, in place of {{ proposal.replaces }} and its properties:
hip_test_add({{ arguments }})
{%- when Err(rule) %}
# {{ file }}:{{ proposal.line }}: keep this {{ proposal.replaces }}, because it has {{ rule }}.
{%- endmatch %}
{%- endfor %}
{%- endfor %}
