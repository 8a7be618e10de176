# Each executable finds the project's libraries from its own place, so a copy of the tree works too.
set_property(TARGET{{ linked.as_slice()|cmake_words }} PROPERTY BUILD_RPATH_USE_ORIGIN TRUE)
file(GENERATE OUTPUT {{ "{}/needed-$<LOWER_CASE:$<CONFIG>>.txt"|format(directory)|cmake }} CONTENT "
{%- for target in needed %}
$<$<IN_LIST:$<TARGET_PROPERTY:{{ target }},TYPE>,EXECUTABLE;SHARED_LIBRARY;MODULE_LIBRARY>:$<TARGET_FILE:{{ target }}>>
$<$<STREQUAL:$<TARGET_PROPERTY:{{ target }},TYPE>$<PLATFORM_ID>,SHARED_LIBRARYLinux>:$<TARGET_SONAME_FILE:{{ target }}>
$<TARGET_LINKER_FILE:{{ target }}>>
{%- endfor %}")
install(SCRIPT {{ "{}/script.cmake"|format(directory)|cmake }}
{%- if let Some(component) = component %} COMPONENT {{ component|cmake }}{% endif %})
