# `docker compose up --detach` starts the server and its backups. docs/deployment.md explains the profiles, and
# deploy/example.env the settings.

x-confined: &confined
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-understudy: &understudy
  <<: *confined
  image: understudy
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  server:
    <<: *understudy
    build: .
    pull_policy: build
    ports: ["${UNDERSTUDY_GRPC_PORT:-50051}:50051", "${UNDERSTUDY_HTTP_PORT:-8080}:8080"]
    environment:
      UNDERSTUDY_HOST: ${UNDERSTUDY_HOST:-localhost}
      UNDERSTUDY_PUBLIC_PORTS: ${UNDERSTUDY_GRPC_PORT:-50051},${UNDERSTUDY_HTTP_PORT:-8080}
      UNDERSTUDY_CERTIFICATE: ${UNDERSTUDY_CERTIFICATE:-}
      UNDERSTUDY_KEY: ${UNDERSTUDY_KEY:-}
      UNDERSTUDY_DATABASE: ${UNDERSTUDY_DATABASE:-}
    volumes: ["data:/data", "socket:/run/postgresql", "./deploy/certificates:/certificates:ro"]
    stop_grace_period: 75s  # Live trials get 60 s to finish.

  backups:
    <<: *understudy
    command: [backup, /backups, --data, /data, --every, "21600", --keep, "28"]
    environment:
      UNDERSTUDY_DATABASE: ${UNDERSTUDY_DATABASE:-}
    volumes: ["data:/data", "socket:/run/postgresql", "${UNDERSTUDY_BACKUPS:-backups}:/backups"]
    healthcheck: {disable: true}

  # Only containers that have its socket can reach it, so there is no password to keep.
  postgres:
    <<: *confined
    profiles: [postgres]
    image: postgres:15-bookworm
    network_mode: none
    environment: {POSTGRES_USER: understudy, POSTGRES_HOST_AUTH_METHOD: trust}
    volumes: ["postgres:/var/lib/postgresql/data", "socket:/run/postgresql"]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, understudy]
      interval: 5s

  workers:
    <<: *understudy
    profiles: [postgres]
    command: [--worker-only, --http, "0.0.0.0:8080", --data, /data]
    environment:
      UNDERSTUDY_DATABASE: ${UNDERSTUDY_DATABASE:-}
    volumes: ["socket:/run/postgresql"]
    depends_on:
      postgres: {condition: service_healthy}

  # Gives Prometheus a new token, which can read metrics and nothing else, and ends.
  metrics-token:
    <<: *understudy
    profiles: [monitoring]
    restart: "no"
    network_mode: service:server
    entrypoint:
      - sh
      - -c
      - >-
        understudy tokens revoke prometheus 2>/dev/null;
        understudy invite prometheus --role metrics-reader --split "$$0" && chmod -R a+rX "$$0"
    command: [/credentials]
    volumes: ["data:/data:ro", "credentials:/credentials"]
    healthcheck: {disable: true}
    depends_on:
      server: {condition: service_healthy}

  # Neither this nor Grafana asks for a password, so both listen on this machine's loopback only.
  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v2.53.3
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "credentials:/credentials:ro", "prometheus:/prometheus"]
    depends_on:
      metrics-token: {condition: service_completed_successfully}

  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:11.4.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/understudy.json
    volumes: ["./deploy/grafana:/etc/grafana/provisioning:ro"]

volumes:
  data:
  backups:
  postgres:
  socket:
  credentials:
  prometheus:
