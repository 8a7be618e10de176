# hip_test_add(<name> [COMMAND <program> <argument>...] [ARGS <argument>...]
#              [COMPONENT <name>] [SCOPE <name>] [ENGINE <id>] [GROUPS <name>...] [LABELS <label>...]
#              [FRAMEWORK gtest|catch2|doctest|pytest|lit|command] [ISOLATION batch|case]
#              [TIMEOUT <seconds per case>] [SHARDS <count>] [VARIANTS <name>...]
#              [ENVIRONMENT <name>=<value>...] [WORKING_DIRECTORY <directory>]
#              [ARCHS <architecture>...] [REQUIRES <option>...] [GPUS <count>]
#              [CATEGORIES <test_categories.yaml>] [CATEGORY_DIALECT gtest|catch2|ctest|pytest]
#              [CENSUS] [PROBE] [OUTCOMES <kind>=<text>...]
#              [DEPENDS <target>...] [PROPERTIES <CTest property> <value>...])
#
# Declares an entry that runs the executable target <name>, or COMMAND.
function(hip_test_add)
  _hth_record_call(hip_test_add ${ARGC})
  # Only to learn which words may name targets or options: hth reads the keywords.
  cmake_parse_arguments(PARSE_ARGV 0 arg "CENSUS" "COMMAND" "DEPENDS;REQUIRES;ARCHS")
  if(arg_CENSUS OR DEFINED arg_ARCHS OR DEFINED arg_REQUIRES)
    _hth_record_variables(${arg_REQUIRES} GPU_TARGETS AMDGPU_ARCHS AMDGPU_TARGETS CMAKE_HIP_ARCHITECTURES)
  endif()
  _hth_use_directory()
  set_property(DIRECTORY APPEND PROPERTY _HTH_TARGETS ${ARGV0} ${arg_COMMAND} ${arg_DEPENDS})
endfunction()
