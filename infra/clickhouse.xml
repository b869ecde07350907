<!-- What deskstream needs of ClickHouse, embedded or as a server. -->
<clickhouse>
  <access_control_improvements>
    <allow_impersonate_user>true</allow_impersonate_user>
    <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
    <select_from_information_schema_requires_grant>false</select_from_information_schema_requires_grant>
  </access_control_improvements>
  <merge_tree>
    <!-- Summaries have many wide columns, and merging them one at a time needs far less memory. -->
    <vertical_merge_algorithm_min_rows_to_activate>4096</vertical_merge_algorithm_min_rows_to_activate>
    <!-- Forgotten text leaves the disk with the parts that a deletion has replaced. -->
    <old_parts_lifetime>1</old_parts_lifetime>
    <cleanup_delay_period>1</cleanup_delay_period>
    <cleanup_delay_period_random_add>1</cleanup_delay_period_random_add>
    <max_cleanup_delay_period>3</max_cleanup_delay_period>
  </merge_tree>
</clickhouse>
