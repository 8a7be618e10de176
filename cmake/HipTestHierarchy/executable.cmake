# hip_test_executable(<name> SOURCES <file>... [COMPILE_OPTIONS <option>...] [LINK_OPTIONS <option>...]
#                     [LIBRARIES <library>...] [PLATFORMS amd|nvidia|host|linux|windows...]
#                     [ARCHS <architecture>...] [COMPANION_OF <name>] [OWN_MAIN]
#                     [DEPENDS <target>...] [WORKING_DIRECTORY <directory>])
#
# Declares an executable of the tree that holds its first source. Another call with the same name, in
# the same directory, adds sources: each call's options and conditions apply to its own.
function(hip_test_executable)
  _hth_record_call(hip_test_executable ${ARGC})
  _hth_record_usage()
endfunction()
