{%- if !needs.is_empty() %}
if(NOT DEFINED hth_gpus)
  set(hth_gpus 0)
  execute_process(COMMAND {{ shim }} gpus --slots {{ slots }} --for-ctest {{ results }}
    OUTPUT_VARIABLE hth_found)
  if(hth_found MATCHES "^([0-9]+) (.+)$")
    set(hth_gpus "${CMAKE_MATCH_1}")
    set(ENV{ {{- COUNT_VARIABLE -}} } "${CMAKE_MATCH_1}")
    if(NOT CTEST_RESOURCE_SPEC_FILE)
      set(CTEST_RESOURCE_SPEC_FILE "${CMAKE_MATCH_2}")
    endif()
  endif()
endif()
# CTest would not start an entry that asks for too many. The shim reports it as blocked.
{%- for (name, need) in needs %}
if(hth_gpus EQUAL 0 OR hth_gpus GREATER_EQUAL {{ need.count }})
  set_tests_properties({{ name|cmake }} PROPERTIES RESOURCE_GROUPS "{{ need.count }},{{ ANY_GPU }}:{{ need.percent.min(*slots) }}")
endif()
{%- endfor %}
{% endif %}
