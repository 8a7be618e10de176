# hip_test_simple_tree(<directory> <the keywords of hip_test_catch_tree>)
#
# Makes each <directory>/<name>.hip a program, for every variant, and for each line of
# <name>.options. It passes if its output and "exit <status>" equal <name>.reference_output, or,
# without that file, if it exits 0.
function(hip_test_simple_tree)
  _hth_record_call(hip_test_simple_tree ${ARGC})
  _hth_record_usage()
  _hth_use_directory()
endfunction()
