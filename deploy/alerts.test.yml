# promtool test rules deploy/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: each measure alerts past its limit, once for all nodes, and not at it
    interval: 1m
    input_series:
      - {series: 'keepwell_health_profile_age_days{tenant="past",instance="a"}', values: 31x70}
      - {series: 'keepwell_health_profile_age_days{tenant="past",instance="b"}', values: 31x70}
      - {series: 'keepwell_health_profile_age_days{tenant="at"}', values: 30x70}
      - {series: 'keepwell_health_recall_error_ratio{tenant="past"}', values: 0.011x70}
      - {series: 'keepwell_health_recall_error_ratio{tenant="at"}', values: 0.01x70}
      - {series: 'keepwell_health_cache_disagreements{tenant="past"}', values: 1x70}
      - {series: 'keepwell_health_cache_disagreements{tenant="at"}', values: 0x70}
      - {series: 'keepwell_health_sealed_ratio{tenant="past"}', values: 0.94x70}
      - {series: 'keepwell_health_sealed_ratio{tenant="at"}', values: 0.95x70}
      - {series: 'keepwell_health_questions_per_person{tenant="past"}', values: 4.9x70}
      - {series: 'keepwell_health_questions_per_person{tenant="at"}', values: 5x70}
    promql_expr_test:
      - expr: count by (alertname, tenant) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="KeepwellProfilesStale",tenant="past"}', value: 1}
          - {labels: '{alertname="KeepwellTenantRecallErrors",tenant="past"}', value: 1}
          - {labels: '{alertname="KeepwellCacheDisagrees",tenant="past"}', value: 1}
          - {labels: '{alertname="KeepwellDataNotSealed",tenant="past"}', value: 1}
          - {labels: '{alertname="KeepwellFewQuestions",tenant="past"}', value: 1}

  - name: a sound service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="keepwell"}', values: 1x70}
      - {series: 'keepwell_recalls_total{outcome="ok"}', values: 0+995x70}
      - {series: 'keepwell_recalls_total{outcome="error"}', values: 0+5x70}
      - {series: 'keepwell_recall_degraded_total{layer="session"}', values: 0+10x70}
      - {series: 'keepwell_recall_degraded_total{layer="budget"}', values: 0+500x70}
      - {series: 'keepwell_breaker_trips_total{store="postgresql"}', values: 0 1x69}
      - {series: 'keepwell_store_up{store="valkey"}', values: 1x70}
      - {series: 'keepwell_queue_lag_seconds{lane="live"}', values: 2x70}
      - {series: 'keepwell_queue_lag_seconds{lane="bulk"}', values: 600x70}
      - {series: 'keepwell_jobs{state="waiting"}', values: 40x70}
      - {series: 'keepwell_graph_backlog{tenant="t"}', values: 5x50 0 5x20}
      - {series: 'keepwell_health_measured_at_seconds{tenant="t"}', values: 0+60x70}
      - {series: 'keepwell_cleanup_finished_at_seconds{tenant="t"}', values: 0x70}
      - {series: 'keepwell_cleanup_skipped_people{tenant="t"}', values: 0x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 65m, exp_samples: []}

  - name: a broken one raises everything
    interval: 1m
    input_series:
      - {series: 'up{job="keepwell"}', values: 0x70}
      - {series: 'keepwell_recalls_total{outcome="ok"}', values: 0+980x70}
      - {series: 'keepwell_recalls_total{outcome="error"}', values: 0+20x70}
      - {series: 'keepwell_recall_degraded_total{layer="session"}', values: 0+60x70}
      - {series: 'keepwell_breaker_trips_total{store="postgresql"}', values: 0x63 1x6}
      - {series: 'keepwell_store_up{store="valkey"}', values: 0x70}
      - {series: 'keepwell_queue_lag_seconds{lane="live"}', values: 61x70}
      - {series: 'keepwell_queue_lag_seconds{lane="bulk"}', values: 3601x70}
      - {series: 'keepwell_jobs{state="failed"}', values: 1x70}
      - {series: 'keepwell_graph_backlog{tenant="t"}', values: 5x70}
      - {series: 'keepwell_health_measured_at_seconds{tenant="t"}', values: 0x70}
      - {series: 'keepwell_cleanup_finished_at_seconds{tenant="t"}', values: -130000x70}
      - {series: 'keepwell_cleanup_skipped_people{tenant="t"}', values: 1x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="KeepwellDown"}', value: 1}
          - {labels: '{alertname="KeepwellRecallErrors"}', value: 1}
          - {labels: '{alertname="KeepwellRecallDegraded"}', value: 1}
          - {labels: '{alertname="KeepwellReadOnly"}', value: 1}
          - {labels: '{alertname="KeepwellStoreDown"}', value: 1}
          - {labels: '{alertname="KeepwellQueueBehind"}', value: 2}
          - {labels: '{alertname="KeepwellJobsFailing"}', value: 1}
          - {labels: '{alertname="KeepwellGraphBehind"}', value: 1}
          - {labels: '{alertname="KeepwellNotMeasured"}', value: 1}
          - {labels: '{alertname="KeepwellCleanupLate"}', value: 1}
          - {labels: '{alertname="KeepwellCleanupSkipped"}', value: 1}
