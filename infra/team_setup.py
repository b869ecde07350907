"""Makes a team's secrets, and the security settings of its servers."""

import hashlib
import re
import secrets
from pathlib import Path

from deskstream.infra.broker import Listener, node_properties
from deskstream.infra.certificates import make_certificates
from deskstream.infra.errors import Problem
from deskstream.infra.ports import EVERY_INTERFACE, LOOPBACK
from deskstream.infra.team import SERVICE, Server

SECURITY_FILE = "kafka-security.properties"
INNER_HOSTS = ("kafka", "clickhouse", "web", "localhost", LOOPBACK)
"""The names by which the servers reach each other."""

# Desktops and subscribers have SCRAM logins, which are added while the broker runs. The service's
# is in this file, since it has to exist first. The controller never leaves loopback.
KAFKA_SECURITY = """\
listener.security.protocol.map=TEAM:SASL_SSL,INNER:SASL_SSL,CONTROLLER:SASL_PLAINTEXT
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
sasl.mechanism.inter.broker.protocol=PLAIN
sasl.mechanism.controller.protocol=PLAIN
listener.name.controller.sasl.enabled.mechanisms=PLAIN
listener.name.controller.plain.sasl.jaas.config={plain}
listener.name.team.plain.sasl.jaas.config={plain}
listener.name.inner.plain.sasl.jaas.config={plain}
listener.name.team.scram-sha-512.sasl.jaas.config={scram}
listener.name.inner.scram-sha-512.sasl.jaas.config={scram}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:{service}
auto.create.topics.enable=false
max.decompressed.message.bytes=4194304
ssl.keystore.type=PEM
ssl.keystore.key={key}
ssl.keystore.certificate.chain={certificate}
ssl.truststore.type=PEM
ssl.truststore.certificates={ca}
"""
KAFKA_CLIENT = """\
security.protocol=SASL_SSL
sasl.mechanism=PLAIN
sasl.jaas.config={plain}
ssl.truststore.type=PEM
ssl.truststore.certificates={ca}
"""
PLAIN_LOGIN = (
    "org.apache.kafka.common.security.plain.PlainLoginModule required"
    ' username="{0}" password="{1}" user_{0}="{1}";'
)
SCRAM_LOGIN = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
# A query and each parameter are fields of a form. Left alone, a server takes 1,000 fields of
# 128 kB, and a query's own settings cannot raise that.
CLICKHOUSE_USERS = """\
<clickhouse>
  <profiles>
    <default>
      <http_max_fields>100000</http_max_fields>
      <http_max_field_value_size>67108864</http_max_field_value_size>
    </default>
  </profiles>
  <users>
    <default remove="remove"/>
    <{service}>
      <password_sha256_hex>{digest}</password_sha256_hex>
      <networks><ip>::/0</ip></networks>
      <profile>default</profile>
      <access_management>1</access_management>
    </{service}>
  </users>
</clickhouse>
"""


def set_up_team(folder: Path, host: str, kafka_port: int, api_port: int) -> Server:
    if not re.fullmatch(r"[A-Za-z0-9](?:[A-Za-z0-9.-]{0,251}[A-Za-z0-9])?", host):
        raise Problem("--host takes the name or IPv4 address that desktops reach this machine by")
    if any(folder.glob("*.json")):
        raise Problem(f"{folder} has a team already, and new secrets would lock it out; keep them")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    pem = make_certificates([host, *INNER_HOSTS])
    server = Server(
        kafka=f"{host}:{kafka_port}",
        kafka_user=SERVICE,
        kafka_password=secrets.token_hex(32),
        api=f"https://{host}:{api_port}",
        ca=pem.ca,
        clickhouse_password=secrets.token_hex(32),
        secret=secrets.token_hex(32),
    )
    security = KAFKA_SECURITY.format(
        service=SERVICE,
        plain=PLAIN_LOGIN.format(SERVICE, server.kafka_password),
        scram=SCRAM_LOGIN,
        **{name: text.replace("\n", r"\n") for name, text in pem._asdict().items()},
    )
    in_compose = [
        Listener("TEAM", EVERY_INTERFACE, host, kafka_port),
        Listener("INNER", EVERY_INTERFACE, "kafka", 19092),
    ]
    files = {
        "ca.pem": pem.ca,
        "tls.pem": pem.key + pem.certificate,
        SECURITY_FILE: security,
        "kafka-compose.properties": node_properties(in_compose, 19093, "/var/lib/kafka/data")
        + security,
        "kafka-client.properties": KAFKA_CLIENT.format(
            plain=PLAIN_LOGIN.format(SERVICE, server.kafka_password), ca=pem.ca.replace("\n", r"\n")
        ),
        "clickhouse-users.xml": CLICKHOUSE_USERS.format(
            service=SERVICE, digest=hashlib.sha256(server.clickhouse_password.encode()).hexdigest()
        ),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    server.save(folder)
    # Containers get single files, under users of their own. The folder keeps others out.
    for file in folder.iterdir():
        file.chmod(0o644)
    return server
