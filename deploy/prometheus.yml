rule_files: [alerts.yml]

scrape_configs:
  - job_name: keepwell
    scrape_interval: 15s
    authorization:
      credentials_file: keepwell-metrics-token  # holds KEEPWELL_METRICS_TOKEN
    static_configs:
      - targets: ["127.0.0.1:8000"]  # each node, and not a load balancer
