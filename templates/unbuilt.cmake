set_property(TARGET{{ targets.as_slice()|cmake_words }} PROPERTY EXCLUDE_FROM_ALL TRUE)
