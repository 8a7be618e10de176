add_custom_target({% if extends %}hth-{% endif %}{{ self::TARGET }} ALL
{%- if !commands.is_empty() %} VERBATIM COMMAND_EXPAND_LISTS COMMENT "Staging ROCm's DLLs"{% endif %}
{%- for command in commands %}
  COMMAND{{ command.as_slice()|cmake_words }}
{%- endfor %})
{%- if extends %}
add_dependencies({{ self::TARGET }} hth-{{ self::TARGET }})
{%- endif %}
