# Leaves the path of hth in the global property _HTH_EXECUTABLE.
function(_hth_find_hth)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH modules)
  cmake_path(GET modules PARENT_PATH checkout)

  if(HTH_EXECUTABLE)
    find_program(_hth_found NAMES "${HTH_EXECUTABLE}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    if(NOT _hth_found)
      message(FATAL_ERROR "HTH_EXECUTABLE is ${HTH_EXECUTABLE}, which is not a program. "
        "Give the full path of hth, or remove the setting with -UHTH_EXECUTABLE.")
    endif()
  endif()

  # `hth modules` notes where it ran from. A package has <prefix>/share/cmake/HipTestHierarchy.
  set(written_from "")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/detail_written_from.cmake" OPTIONAL)
  find_program(_hth_found NAMES hth ${written_from} PATHS "${modules}/../../../bin"
    NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  find_program(_hth_found hth NO_CACHE NO_CMAKE_FIND_ROOT_PATH)

  if(NOT _hth_found AND EXISTS "${checkout}/Cargo.toml" AND EXISTS "${checkout}/src/generate")
    _hth_build_with_cargo("${checkout}")
  endif()
  if(NOT _hth_found)
    message(FATAL_ERROR "HipTestHierarchy cannot find its program, hth. Put it on PATH, or give its "
      "path with -DHTH_EXECUTABLE=. To build it from a source checkout, install Rust's cargo.")
  endif()
  set_property(GLOBAL PROPERTY _HTH_EXECUTABLE "${_hth_found}")
endfunction()

function(_hth_build_with_cargo checkout)
  find_program(_hth_cargo cargo PATHS "$ENV{HOME}/.cargo/bin" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT _hth_cargo)
    return()
  endif()
  set(output "${CMAKE_BINARY_DIR}/hth/cargo")
  if(DEFINED ENV{CARGO_TARGET_DIR})
    get_filename_component(output "$ENV{CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${checkout}")
  endif()
  message(STATUS "Building hth with cargo; the first time takes a few minutes")
  execute_process(
    COMMAND "${_hth_cargo}" build --quiet --release --locked --bin hth --target-dir "${output}"
    WORKING_DIRECTORY "${checkout}"
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "cargo could not build hth in ${checkout}; its errors are above. "
      "To use a ready hth instead, give its path with -DHTH_EXECUTABLE=.")
  endif()
  find_program(_hth_found hth PATHS "${output}/release" NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  set(_hth_found "${_hth_found}" PARENT_SCOPE)
endfunction()
