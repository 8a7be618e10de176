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
