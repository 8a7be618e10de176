foreach(flags {{ suite.name }} {{ suite.name }}-alone)
  add_library(${flags} INTERFACE)
  target_include_directories(${flags} INTERFACE{{ suite.include_directories.as_slice()|cmake_words }})
  target_include_directories(${flags} SYSTEM INTERFACE{{ suite.system_include_directories.as_slice()|cmake_words }})
  target_compile_options(${flags} INTERFACE{{ suite.compile_options.as_slice()|cmake_options }})
  target_link_options(${flags} INTERFACE{{ suite.link_options.as_slice()|cmake_options }})
  target_link_libraries(${flags} INTERFACE{{ suite.libraries.as_slice()|cmake_words }})
endforeach()
set_property(DIRECTORY APPEND PROPERTY ADDITIONAL_CLEAN_FILES "${CMAKE_BINARY_DIR}/hth/compile/{{ suite.name }}")
set(CMAKE_CXX_STANDARD {{ suite.cxx_standard|cmake }})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY {{ suite.output_directory|cmake }})
set(CMAKE_CXX_COMPILER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_compiler_launcher})
set(CMAKE_CXX_LINKER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_linker_launcher})
{%- if !suite.shared_sources.is_empty() %}
add_library({{ suite.name }}-main OBJECT EXCLUDE_FROM_ALL{{ suite.shared_sources.as_slice()|cmake_words }})
target_link_libraries({{ suite.name }}-main PRIVATE {{ suite.name }}-alone)
add_dependencies({{ suite.name }} {{ suite.name }}-main)
# As options: linked as a library, these objects cost CMake a sixth more time for each executable.
foreach(property INTERFACE_LINK_OPTIONS INTERFACE_LINK_DEPENDS)
  set_property(TARGET {{ suite.name }} APPEND PROPERTY ${property} $<TARGET_OBJECTS:{{ suite.name }}-main>)
endforeach()
{%- endif %}
{%- for executable in suite.executables %}
{%- let target = executable.target.as_str() %}

{# First, or Ninja Multi-Config gives this name to the executable's file. -#}
add_custom_target({{ executable.name }} VERBATIM COMMAND "${hth}" built $<TARGET_FILE:{{ target }}>
{%- for companion in executable.companions %} $<TARGET_FILE:{{ companion }}>{% endfor %})
add_executable({{ target }} EXCLUDE_FROM_ALL{{ executable.sources.as_slice()|cmake_words }})
target_link_libraries({{ target }} PRIVATE {{ suite.name }}{% if executable.has_own_main %}-alone{% endif %}{{ executable.libraries.as_slice()|cmake_words }})
set_target_properties({{ target }} PROPERTIES OUTPUT_NAME {{ executable.file }}
{%- if let Some(directory) = executable.output_directory %} RUNTIME_OUTPUT_DIRECTORY {{ directory|cmake }}{% endif %})
{%- for (property, options) in executable.source_options %}
set_property(TARGET {{ target }} APPEND PROPERTY {{ property }}{{ options.as_slice()|cmake_words }})
{%- endfor %}
{%- if !executable.link_options.is_empty() %}
target_link_options({{ target }} PRIVATE{{ executable.link_options.as_slice()|cmake_options }})
{%- endif %}
{%- if !executable.companions.is_empty() %}
add_dependencies({{ target }}{{ executable.companions.as_slice()|cmake_words }})
{%- endif %}
{%- endfor %}
{% for (verifier, targets) in suite.verifiers %}
set(stamp "${CMAKE_BINARY_DIR}/hth/compile/{{ verifier }}-$<CONFIG>.built")
add_custom_command(OUTPUT "${stamp}" VERBATIM COMMENT "Verifying the test executables"
  COMMAND "${hth}" built{% for target in targets %} $<TARGET_FILE:{{ target }}>{% endfor %}
  COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
  DEPENDS{{ targets.as_slice()|cmake_words }})
add_custom_target({{ verifier }}{% if suite.is_in_all %} ALL{% endif %} DEPENDS "${stamp}")
add_custom_target({{ verifier }}.build)
add_dependencies({{ verifier }}.build{{ targets.as_slice()|cmake_words }})
{%- endfor %}
