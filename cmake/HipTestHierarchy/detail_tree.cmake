# A tree's executables are made in the top-level directory, once every variant is known. An
# interface library carries to them what only the caller's directory can see.
macro(_hth_record_usage)
  # Only to learn where LIBRARIES and DEPENDS end: hth reads the other keywords.
  set(_hth_keywords LIBRARIES DEPENDS EXCLUDE_FROM_ALL EXPLICIT INCLUDE_DIRECTORIES COMPILE_OPTIONS
    LINK_OPTIONS SOURCES PLATFORMS ARCHS COMPANION_OF LABELS ENVIRONMENT TIMEOUT ISOLATION TAGS
    DISABLED_TESTS KNOWN_FAILURES GPUS SHARED_SOURCES OWN_MAIN WORKING_DIRECTORY)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "${_hth_keywords}")
  _hth_add_usage("${ARGN};${arg_LIBRARIES}" "${arg_DEPENDS}")
endmacro()

function(_hth_add_usage libraries depends)
  get_property(count GLOBAL PROPERTY _HTH_USAGES)
  math(EXPR count "0${count} + 1")
  set_property(GLOBAL PROPERTY _HTH_USAGES ${count})
  set(HTH_USAGE hth-usage-${count})
  add_library(${HTH_USAGE} INTERFACE)
  target_link_libraries(${HTH_USAGE} INTERFACE ${libraries})
  if(depends)
    add_dependencies(${HTH_USAGE} ${depends})
    _hth_record_targets(${depends})
  endif()
  if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    _hth_inherit(${HTH_USAGE} COMPILE_OPTIONS LINK_OPTIONS LINK_DIRECTORIES)
    # These two also reach the targets that their directory already has.
    cmake_language(EVAL CODE
      "cmake_language(DEFER CALL _hth_inherit ${HTH_USAGE} INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)")
  endif()
  _hth_record_variables(HTH_USAGE CMAKE_CXX_STANDARD)
endfunction()

function(_hth_inherit usage)
  foreach(property IN LISTS ARGN)
    get_property(value DIRECTORY PROPERTY ${property})
    set_property(TARGET ${usage} PROPERTY INTERFACE_${property} "${value}")
  endforeach()
endfunction()
