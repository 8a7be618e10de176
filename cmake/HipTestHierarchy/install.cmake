# hip_test_install([DESTINATION <directory>] [DATA <file or directory>...] [INSTALL_COMPONENT <name>])
#
# Installs the tests of this directory and those below it, so that `ctest --test-dir <directory>` runs
# them wherever the prefix is moved. DESTINATION defaults to bin/<project name>. DATA names what the
# tests read without naming it in a command or a variable.
function(hip_test_install)
  _hth_record_call(hip_test_install ${ARGC})
  _hth_record_variables(PROJECT_NAME)
endfunction()
