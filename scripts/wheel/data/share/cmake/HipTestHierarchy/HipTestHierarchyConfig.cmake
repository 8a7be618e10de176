# The wheel's package. The modules come from the program beside it, which carries them.
find_program(_hth_in_wheel hth PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." PATH_SUFFIXES bin Scripts
  REQUIRED NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
execute_process(COMMAND "${_hth_in_wheel}" modules "${CMAKE_BINARY_DIR}/hth/modules" COMMAND_ERROR_IS_FATAL ANY)
include("${CMAKE_BINARY_DIR}/hth/modules/HipTestHierarchyConfig.cmake")
