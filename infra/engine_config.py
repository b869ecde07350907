"""The configuration file of the embedded engine, without which it knows no users or roles."""

from importlib import resources
from pathlib import Path
from xml.sax.saxutils import escape

# The caches would otherwise grow with the store, to gigabytes.
_EMBEDDED = """\
  <mark_cache_size>33554432</mark_cache_size>
  <index_mark_cache_size>8388608</index_mark_cache_size>
  <primary_index_cache_size>33554432</primary_index_cache_size>
  <statistics_cache_size>8388608</statistics_cache_size>
  <query_condition_cache_size>8388608</query_condition_cache_size>
  <compiled_expression_cache_size>8388608</compiled_expression_cache_size>
  <columns_cache_size>0</columns_cache_size>
  <user_directories>
    <users_xml><path>{file}</path></users_xml>
    <local_directory><path>{access}/</path></local_directory>
  </user_directories>
  <profiles><default/></profiles>
  <users>
    <default><password/><profile>default</profile><access_management>1</access_management></default>
  </users>
</clickhouse>"""


def engine_config(folder: Path) -> str:
    """Writes it into the store's folder, and returns its path."""
    file = folder / "deskstream.xml"
    more = _EMBEDDED.format(file=escape(str(file)), access=escape(str(folder / "access")))
    common = (resources.files(__package__) / "clickhouse.xml").read_text("utf-8")
    text = common.replace("</clickhouse>", more)
    if not file.exists() or file.read_text("utf-8") != text:
        file.write_text(text, "utf-8")
    return str(file)
