# The records that `hth generate` reads. ASCII 30 starts a record and ASCII 31 separates its fields,
# so a value needs no escaping.

# Records the calling function's arguments, unchanged. A macro, so that it sees them.
macro(_hth_record_call command count)
  get_property(_hth_generated GLOBAL PROPERTY _HTH_GENERATED)
  if(_hth_generated)
    message(FATAL_ERROR "${command} is called after the tests were generated; call it without DEFER")
  endif()
  string(ASCII 30 _hth_record)
  string(ASCII 31 _hth_field)
  string(JOIN "${_hth_field}" _hth_record "${_hth_record}call" "${command}"
    "${CMAKE_CURRENT_LIST_FILE}" "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
  foreach(_hth_index RANGE ${count})
    if(_hth_index LESS ${count})
      string(APPEND _hth_record "${_hth_field}${ARGV${_hth_index}}")
    endif()
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY _HTH_RECORDS "${_hth_record}")
endmacro()

# Records the values of the named variables, in order, as one record of the given kind.
function(_hth_record_fields _hth_kind)
  string(ASCII 30 _hth_record)
  string(ASCII 31 _hth_field)
  string(APPEND _hth_record "${_hth_kind}")
  foreach(_hth_name IN LISTS ARGN)
    string(APPEND _hth_record "${_hth_field}${${_hth_name}}")
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY _HTH_RECORDS "${_hth_record}")
endfunction()

# Adds variables, as the caller sees them, to the call that was recorded last.
function(_hth_record_variables)
  foreach(variable IN LISTS ARGN)
    _hth_record_fields(variable variable ${variable})
  endforeach()
endfunction()

# Records those of the names that are targets here, and leaves the rest for the project's end.
function(_hth_record_targets)
  foreach(name IN LISTS ARGN)
    if(TARGET "${name}")
      get_property(type TARGET "${name}" PROPERTY TYPE)
      get_property(imported TARGET "${name}" PROPERTY IMPORTED)
      get_property(launcher TARGET "${name}" PROPERTY TEST_LAUNCHER)
      get_property(emulator TARGET "${name}" PROPERTY CROSSCOMPILING_EMULATOR)
      get_property(after TARGET "${name}" PROPERTY MANUALLY_ADDED_DEPENDENCIES)
      _hth_record_fields(target name type imported launcher emulator after)
    else()
      set_property(GLOBAL APPEND PROPERTY _HTH_LATER_TARGETS "${name}")
    endif()
  endforeach()
endfunction()

# Lets the current directory hold entries. Their generator expressions are evaluated here, where
# its imported targets are visible.
function(_hth_use_directory)
  get_property(used DIRECTORY PROPERTY _HTH_USED)
  if(used)
    return()
  endif()
  set_property(DIRECTORY PROPERTY _HTH_USED TRUE)
  set(files "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/hth")
  file(GENERATE OUTPUT "${files}/entries-$<CONFIG>.cmake" INPUT "${files}/entries.cmake.in")
  cmake_language(DEFER CALL _hth_close_directory)

  # CTest reaches a directory only through those above it.
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    cmake_language(DEFER DIRECTORY "${directory}" CALL enable_testing)
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()

function(_hth_close_directory)
  get_property(names DIRECTORY PROPERTY _HTH_TARGETS)
  _hth_record_targets(${names})
endfunction()
