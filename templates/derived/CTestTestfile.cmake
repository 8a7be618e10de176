# Written by hth for one run of CTest.
{% for test in added -%}
add_test({{ self::cmake_quoted(test.name) }}{% for word in test.command %} {{ self::cmake_quoted(word) }}{% endfor %})
set_tests_properties({{ self::cmake_quoted(test.name) }} PROPERTIES
{%- for (property, value) in test.properties %}{% for setting in self::settings(value) %}
  {{ property }} {{ self::cmake_quoted(setting) }}
{%- endfor %}{% endfor %})
{% endfor -%}
{% if drops_originals -%}
# None of the tree's own tests will run, but its files may set variables that ours need.
function(add_test)
endfunction()
function(set_tests_properties)
endfunction()
{% else if let Some(names) = properties_only_of -%}
{% for name in names -%}
{% let variable = format!("hth wants {name}") -%}
set({{ self::cmake_quoted(variable.as_str()) }} TRUE)
{% endfor -%}
string(ASCII 30 hth_record)
string(ASCII 31 hth_field)
function(set_tests_properties)
  if(DEFINED "hth wants ${ARGV0}" OR NOT ARGV1 MATCHES "^PROPERTIES$")
    # By reference, since a list would lose empty and nested values.
    set(arguments "")
    math(EXPR last "${ARGC} - 1")
    foreach(index RANGE ${last})
      string(APPEND arguments " \"\${ARGV${index}}\"")
    endforeach()
    cmake_language(EVAL CODE "_set_tests_properties(${arguments})")
{%- if let Some(log) = withheld_log %}
  else()
    file(APPEND {{ self::quoted_path(log) }} "${ARGV0}${hth_field}${ARGV}${hth_record}")
{%- endif %}
  endif()
endfunction()
{% endif -%}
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
