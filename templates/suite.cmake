add_library({{ suite.name }} INTERFACE)
target_include_directories({{ suite.name }} INTERFACE{{ suite.include_directories.as_slice()|cmake_words }})
target_include_directories({{ suite.name }} SYSTEM INTERFACE{{ suite.system_include_directories.as_slice()|cmake_words }})
target_compile_options({{ suite.name }} INTERFACE{{ suite.compile_options.as_slice()|cmake_words }})
target_link_options({{ suite.name }} INTERFACE{{ suite.link_options.as_slice()|cmake_words }})
target_link_libraries({{ suite.name }} INTERFACE{{ suite.libraries.as_slice()|cmake_words }})
set(CMAKE_CXX_STANDARD {{ suite.cxx_standard|cmake }})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY {{ suite.output_directory|cmake }})
set(CMAKE_CXX_COMPILER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_compiler_launcher})
set(CMAKE_CXX_LINKER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_linker_launcher})
set(shared {{ suite.name }})
{%- if !suite.shared_sources.is_empty() %}
add_library({{ suite.name }}-main OBJECT EXCLUDE_FROM_ALL{{ suite.shared_sources.as_slice()|cmake_words }})
target_link_libraries({{ suite.name }}-main PRIVATE {{ suite.name }})
list(APPEND shared {{ suite.name }}-main)
{%- endif %}
{%- for executable in suite.executables %}
{%- let target = executable.target.as_str() %}

add_executable({{ target }} EXCLUDE_FROM_ALL{{ executable.sources.as_slice()|cmake_words }})
target_link_libraries({{ target }} PRIVATE ${shared}{{ executable.libraries.as_slice()|cmake_words }})
set_target_properties({{ target }} PROPERTIES OUTPUT_NAME {{ executable.file }}
{%- if let Some(directory) = executable.output_directory %} RUNTIME_OUTPUT_DIRECTORY {{ directory|cmake }}{% endif %})
{%- for (property, options) in executable.source_options %}
set_property(TARGET {{ target }} APPEND PROPERTY {{ property }}{{ options.as_slice()|cmake_words }})
{%- endfor %}
{%- if !executable.link_options.is_empty() %}
target_link_options({{ target }} PRIVATE{{ executable.link_options.as_slice()|cmake_words }})
{%- endif %}
{%- if !executable.companions.is_empty() %}
add_dependencies({{ target }}{{ executable.companions.as_slice()|cmake_words }})
{%- endif %}
add_custom_target({{ executable.name }} VERBATIM COMMAND "${hth}" built $<TARGET_FILE:{{ target }}>)
{%- endfor %}
{% for (verifier, targets) in suite.verifiers %}
set(stamp "${CMAKE_BINARY_DIR}/hth/compile/{{ verifier }}-$<CONFIG>.built")
add_custom_command(OUTPUT "${stamp}" VERBATIM COMMENT "Verifying the test executables"
  COMMAND "${hth}" built{% for target in targets %} $<TARGET_FILE:{{ target }}>{% endfor %}
  COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
  DEPENDS{{ targets.as_slice()|cmake_words }})
add_custom_target({{ verifier }}{% if suite.is_in_all %} ALL{% endif %} DEPENDS "${stamp}")
{%- endfor %}
