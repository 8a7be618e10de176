# For find_package(HipTestHierarchy).
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy.cmake")
