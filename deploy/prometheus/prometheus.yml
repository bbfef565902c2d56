global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# `understudy invite prometheus --role metrics-reader --split /credentials` writes both files.
scrape_configs:
  - job_name: understudy
    scheme: https
    authorization: &token {credentials_file: /credentials/token}
    tls_config: &tls {ca_file: /credentials/authority.pem, server_name: understudy.internal}
    static_configs:
      - targets: ["server:8080"]
  # The name has one address for each container, and none without the profile postgres.
  - job_name: understudy-workers
    scheme: https
    authorization: *token
    tls_config: *tls
    dns_sd_configs:
      - {names: [workers], type: A, port: 8080}
