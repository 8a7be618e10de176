<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="hth" tests="{{ totals.tests }}" failures="{{ totals.failures }}" errors="{{ totals.errors }}" time="{{ totals.seconds|seconds }}">
{%- for suite in suites %}
{%- let class = suite.name()|xml %}
<testsuite name="{{ class }}" tests="{{ suite.totals.tests }}" failures="{{ suite.totals.failures }}" errors="{{ suite.totals.errors }}" skipped="{{ suite.totals.skipped }}" time="{{ suite.totals.seconds|seconds }}"
  {%- if let Some(timestamp) = suite.timestamp() %} timestamp="{{ timestamp }}"{% endif %}>
<properties>
{%- for (name, value) in suite.properties() %}
<property name="{{ name }}" value="{{ value|xml }}"/>
{%- endfor %}
</properties>
{%- for (row, element) in suite.rows() %}
<testcase classname="{{ class }}" name="{% if row.is_entry_error %}(entry) {% endif %}{{ row.name|xml }}" time="{{ row.seconds|seconds }}"
{%- if let Some(element) = element -%}
><{{ element }} type="{{ row.verdict }}" message="{{ row.headline()|xml }}">{{ row.explanation()|xml }}</{{ element }}></testcase>
{%- else -%}
/>
{%- endif %}
{%- endfor %}
</testsuite>
{%- endfor %}
{%- if nothing_passed %}
<testsuite name="hth" tests="1" failures="0" errors="1" skipped="0" time="0.000">
<testcase classname="hth" name="(run) nothing is proven" time="0.000"><error type="not-run" message="no case passed, or an entry had no case to run"/></testcase>
</testsuite>
{%- endif %}
</testsuites>

