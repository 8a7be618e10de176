{%- if !needs.is_empty() %}
# One call of CTest may read several trees. The first makes the resource file, and sets its unit.
if(NOT DEFINED hth_slots)
  set(hth_slots {{ slots }})
  set(hth_gpus 0)
  execute_process(COMMAND {{ shim }} gpus --slots ${hth_slots} --for-ctest {{ results }}
    OUTPUT_VARIABLE hth_found)
  if(hth_found MATCHES "^([0-9]+) (.+)$")
    set(hth_gpus "${CMAKE_MATCH_1}")
    if(NOT CTEST_RESOURCE_SPEC_FILE)
      set(CTEST_RESOURCE_SPEC_FILE "${CMAKE_MATCH_2}")
    endif()
  endif()
endif()
# CTest would not start an entry that asks for too many. The shim reports it as blocked.
{%- for (name, need) in needs %}
if(hth_gpus EQUAL 0 OR hth_gpus GREATER_EQUAL {{ need.count }})
  {%- if need.is_shared() %}
  math(EXPR hth_share "({{ need.percent }} * ${hth_slots} + 99) / 100")
  set_tests_properties({{ name|cmake }} PROPERTIES RESOURCE_GROUPS "1,{{ ANY_GPU }}:${hth_share}")
  {%- else %}
  set_tests_properties({{ name|cmake }} PROPERTIES RESOURCE_GROUPS "{{ need.count }},{{ ANY_GPU }}:${hth_slots}")
  {%- endif %}
endif()
{%- endfor %}
{% endif %}
