# A team's servers. See docs/team.md.
#   docker compose run --rm setup --host NAME    once; writes ./team
#   docker compose up -d --scale worker=2
name: deskstream

x-deskstream: &deskstream
  build: {context: ., dockerfile: infra/Dockerfile}
  environment:
    DESKSTREAM_TEAM: /run/secrets
    DESKSTREAM_KAFKA: kafka:19092
    DESKSTREAM_CLICKHOUSE: http://deskstream@clickhouse:8123
    DESKSTREAM_BIND: 0.0.0.0
    DESKSTREAM_METRICS: 0.0.0.0:9464
    # With no value here, these come from the shell or from .env.
    DESKSTREAM_MODEL:
    DESKSTREAM_DAILY_TOKENS:
    DESKSTREAM_KEEP_DAYS:
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
  # One volume for all, so that any worker clears the prompt logs of one that is gone.
  volumes: [deskstream:/data]
  depends_on:
    kafka: {condition: service_healthy}
    clickhouse: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/health')"]
    interval: 30s
    timeout: 20s
    start_period: 60s
  stop_grace_period: 30s
  restart: unless-stopped

services:
  setup:
    build: {context: ., dockerfile: infra/Dockerfile}
    profiles: [setup]
    user: root
    entrypoint: [deskstream, setup]
    environment: {DESKSTREAM_TEAM: /team}
    volumes: [./team:/team]
    network_mode: none

  kafka:
    image: apache/kafka:4.4.0
    working_dir: /opt/kafka/bin
    command:
      - sh
      - -ec
      - |
        config=/run/secrets/kafka-compose.properties
        [ -f /var/lib/kafka/data/meta.properties ] ||
          ./kafka-storage.sh format --cluster-id="$$(./kafka-storage.sh random-uuid)" -c $$config
        exec ./kafka-server-start.sh $$config
    ports: ["9092:9092"]
    secrets: [kafka-compose.properties, kafka-client.properties]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server kafka:19092
          --config /run/secrets/kafka-client.properties
      interval: 30s
      timeout: 20s
      start_period: 60s
    stop_grace_period: 60s
    restart: unless-stopped

  clickhouse:
    image: clickhouse/clickhouse-server:26.12
    environment: {CLICKHOUSE_SKIP_USER_SETUP: "1"}
    ports: ["8443:8443"] # HTTPS, for analysts
    secrets:
      - tls.pem
      - {source: clickhouse-users.xml, target: /etc/clickhouse-server/users.d/deskstream.xml}
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./infra/clickhouse.xml:/etc/clickhouse-server/config.d/deskstream.xml:ro
      - ./infra/clickhouse-server.xml:/etc/clickhouse-server/config.d/deskstream-server.xml:ro
    ulimits: {nofile: 262144}
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8123/ping"]
      interval: 10s
      start_period: 30s
    stop_grace_period: 60s
    restart: unless-stopped

  worker:
    <<: *deskstream
    command: [worker]
    secrets: [server.json]

  web:
    <<: *deskstream
    command: [web]
    ports: ["8421:8421"]
    secrets: [server.json, tls.pem]

secrets:
  server.json: {file: team/server.json}
  tls.pem: {file: team/tls.pem}
  kafka-compose.properties: {file: team/kafka-compose.properties}
  kafka-client.properties: {file: team/kafka-client.properties}
  clickhouse-users.xml: {file: team/clickhouse-users.xml}

volumes:
  kafka:
  clickhouse:
  deskstream:
