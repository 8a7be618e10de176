# Written by hth for one run of CTest.
set(_hth_tree {{ self::quoted_path(tree.directory) }})
set(_hth_cmake {{ self::quoted_path(&tree.program("cmake")) }})
include("${_hth_tree}/CTestCustom.cmake" OPTIONAL RESULT_VARIABLE _hth_found)
if(NOT _hth_found)
  include("${_hth_tree}/CTestCustom.ctest" OPTIONAL)
endif()
foreach(_hth_hooks CTEST_CUSTOM_PRE_TEST CTEST_CUSTOM_POST_TEST)
{%- if runs_hooks %}
  # The project's hooks run in its tree.
  list(TRANSFORM ${_hth_hooks} PREPEND "\"${_hth_cmake}\" -E chdir \"${_hth_tree}\" ")
{%- else %}
  unset(${_hth_hooks})
{%- endif %}
endforeach()
