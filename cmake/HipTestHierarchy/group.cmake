# hip_test_group(<name> [BUDGET <seconds>] [MINIMUM <count>])
#
# States what is asked of a group, or of any other label. The report names each of its entries that
# takes longer than BUDGET. Fewer than MINIMUM entries, not counting excluded ones, is a configure
# error.
function(hip_test_group)
  _hth_record_call(hip_test_group ${ARGC})
endfunction()
