# Written by hth for one run of CTest.
{% for test in added -%}
add_test({{ self::cmake_quoted(test.name) }}{% for word in test.command %} {{ self::cmake_quoted(word) }}{% endfor %})
set_tests_properties({{ self::cmake_quoted(test.name) }} PROPERTIES
{%- for (property, value) in test.properties %}{% for setting in self::settings(value) %}
  {{ property }} {{ self::cmake_quoted(setting) }}
{%- endfor %}{% endfor %})
{% endfor -%}
{% match originals -%}
{% when Originals::Whole -%}
{% when Originals::Dropped -%}
# None of the tree's own tests will run, but its files may set variables that ours need.
function(add_test)
endfunction()
function(set_tests_properties)
endfunction()
{% when Originals::WithoutProperties(names) -%}
cmake_policy(PUSH)
cmake_policy(VERSION 3.18)
{% for name in names -%}
{% let variable = format!("hth withholds {name}") -%}
set({{ self::cmake_quoted(variable.as_str()) }} TRUE)
{% endfor -%}
function(set_tests_properties)
  if(NOT (DEFINED "hth withholds ${ARGV0}" AND ARGV1 STREQUAL "PROPERTIES"))
    # By reference, since a list would lose empty and nested values.
    set(arguments "")
    math(EXPR last "${ARGC} - 1")
    foreach(index RANGE ${last})
      string(APPEND arguments " \"\${ARGV${index}}\"")
    endforeach()
    cmake_language(EVAL CODE "__set_tests_properties(${arguments})")
  endif()
endfunction()
# Gives CTest's command a second underscore. A tree that wraps the command takes the first.
function(_set_tests_properties)
endfunction()
cmake_policy(POP)
{% when Originals::Logged(log) -%}
cmake_policy(PUSH)
cmake_policy(VERSION 3.18)
set(hth_log {{ self::quoted_path(log) }})
string(ASCII 30 hth_record)
string(ASCII 31 hth_field)
function(add_test)
  file(APPEND "${hth_log}" "add${hth_field}${ARGV0}${hth_field}${ARGV1}${hth_field}${CMAKE_CURRENT_LIST_FILE}${hth_record}")
endfunction()
function(set_tests_properties)
  set(arguments "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    string(APPEND arguments "${hth_field}${ARGV${index}}")
  endforeach()
  file(APPEND "${hth_log}" "set${hth_field}${ARGC}${arguments}${hth_record}")
endfunction()
function(set_directory_properties)
  file(APPEND "${hth_log}" "directory${hth_record}")
endfunction()
cmake_policy(POP)
{% endmatch -%}
{% for root in roots -%}
subdirs({{ self::quoted_path(root) }})
{% endfor -%}
{% if let Some(file) = resource_file -%}
if(NOT CTEST_RESOURCE_SPEC_FILE)
  set(CTEST_RESOURCE_SPEC_FILE {{ self::quoted_path(file) }})
endif()
{% endif -%}
{% for (name, property, value) in overrides -%}
set_tests_properties({{ self::cmake_quoted(name) }} PROPERTIES {{ property }} {{ self::cmake_quoted(value) }})
{% endfor -%}
