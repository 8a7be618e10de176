add_library({{ suite.name }} INTERFACE)
target_include_directories({{ suite.name }} INTERFACE{{ suite.include_directories.as_slice()|cmake_words }})
target_include_directories({{ suite.name }} SYSTEM INTERFACE{{ suite.system_include_directories.as_slice()|cmake_words }})
target_compile_options({{ suite.name }} INTERFACE{{ suite.compile_options.as_slice()|cmake_words }})
target_link_options({{ suite.name }} INTERFACE{{ suite.link_options.as_slice()|cmake_words }})
target_link_directories({{ suite.name }} INTERFACE{{ suite.link_directories.as_slice()|cmake_words }})
target_link_libraries({{ suite.name }} INTERFACE{{ suite.libraries.as_slice()|cmake_words }})
set(CMAKE_CXX_STANDARD {{ suite.cxx_standard|cmake }})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY {{ suite.output_directory|cmake }})
set(CMAKE_CXX_COMPILER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_compiler_launcher})
set(CMAKE_CXX_LINKER_LAUNCHER{{ suite.launcher.as_slice()|cmake_words }} ${project_linker_launcher})
{%- for target in suite.targets %}
{% if target.product == Product::Objects -%}
add_library({{ target.name }} OBJECT EXCLUDE_FROM_ALL
{%- else -%}
add_executable({{ target.name }}{% if !suite.is_in_all %} EXCLUDE_FROM_ALL{% endif %}
{%- endif %}{{ target.sources.as_slice()|cmake_words }})
target_link_libraries({{ target.name }} PRIVATE{{ target.libraries.as_slice()|cmake_words }})
{%- if !target.compile_options.is_empty() %}
target_compile_options({{ target.name }} PRIVATE{{ target.compile_options.as_slice()|cmake_words }})
{%- endif %}
{%- endfor %}
