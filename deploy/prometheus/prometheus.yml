global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# `understudy invite prometheus --role metrics-reader --split /credentials` writes both files.
scrape_configs:
  - job_name: understudy
    scheme: https
    authorization: {credentials_file: /credentials/token}
    tls_config: {ca_file: /credentials/authority.pem, server_name: understudy.internal}
    static_configs:
      - targets: ["server:8080"]
