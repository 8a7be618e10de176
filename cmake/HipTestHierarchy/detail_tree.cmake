# A tree's executables are made in the top-level directory, once every variant is known. This
# interface library carries to them what only the caller's directory can see.
function(_hth_record_usage)
  get_property(usages GLOBAL PROPERTY _HTH_USAGES)
  list(LENGTH usages count)
  set(HTH_USAGE hth-usage-${count})
  set_property(GLOBAL APPEND PROPERTY _HTH_USAGES ${HTH_USAGE})
  add_library(${HTH_USAGE} INTERFACE)
  target_link_libraries(${HTH_USAGE} INTERFACE ${ARGN})
  if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS LINK_DIRECTORIES)
      get_property(value DIRECTORY PROPERTY ${property})
      set_property(TARGET ${HTH_USAGE} PROPERTY INTERFACE_${property} "${value}")
    endforeach()
  endif()
  _hth_record_variables(HTH_USAGE CMAKE_CXX_STANDARD)
endfunction()

# Sets `libraries` to the values of LIBRARIES among the calling function's arguments.
macro(_hth_parse_libraries)
  cmake_parse_arguments(PARSE_ARGV 0 arg "EXCLUDE_FROM_ALL;EXPLICIT" "COMPANION_OF;TAGS;TIMEOUT;ISOLATION"
    "LIBRARIES;SOURCES;INCLUDE_DIRECTORIES;COMPILE_OPTIONS;LINK_OPTIONS;ENVIRONMENT;LABELS;PLATFORMS;ARCHS;DISABLED_TESTS;KNOWN_FAILURES")
  set(libraries ${arg_LIBRARIES})
endmacro()
