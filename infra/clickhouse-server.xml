<!-- What a ClickHouse server needs beyond clickhouse.xml. -->
<clickhouse>
  <https_port>8443</https_port>
  <openSSL>
    <server>
      <certificateFile>/run/secrets/tls.pem</certificateFile>
      <privateKeyFile>/run/secrets/tls.pem</privateKeyFile>
      <verificationMode>none</verificationMode>
    </server>
  </openSSL>
  <!-- These would keep people's queries, and so text that they have forgotten. -->
  <query_log remove="remove"/>
  <query_thread_log remove="remove"/>
  <text_log remove="remove"/>
  <error_log remove="remove"/>
  <logger><level>warning</level></logger>
</clickhouse>
