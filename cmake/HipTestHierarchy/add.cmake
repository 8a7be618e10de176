# hip_test_add(<name> [COMMAND <program> <argument>...] [ARGS <argument>...]
#              [COMPONENT <name>] [SCOPE <name>] [ENGINE <id>] [GROUPS <name>...] [LABELS <label>...]
#              [FRAMEWORK gtest|catch2|doctest|pytest|lit|command] [ISOLATION batch|case]
#              [TIMEOUT <seconds per case>] [SHARDS <count>] [VARIANTS <name>...]
#              [ENVIRONMENT <name>=<value>...] [WORKING_DIRECTORY <directory>]
#              [ARCHS <architecture>...] [GPUS <count>] [CATEGORIES <test_categories.yaml>]
#              [DEPENDS <target>...] [PROPERTIES <CTest property> <value>...])
#
# Declares an entry that runs the executable target <name>, or COMMAND.
function(hip_test_add)
  _hth_record_call(hip_test_add ${ARGC})
  _hth_use_directory()
  # Only to learn which words may name targets: hth reads the keywords.
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "COMMAND" "DEPENDS")
  set_property(DIRECTORY APPEND PROPERTY _HTH_TARGETS ${ARGV0} ${arg_COMMAND} ${arg_DEPENDS})
endfunction()
