# For `promtool test rules`: a healthy server raises nothing, and one with every fault raises every alert.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="understudy", instance="well"}', values: 1x70}
      - {series: 'up{job="understudy", instance="ill"}', values: 0x70}
      - {series: 'understudy_ticks_total{instance="well"}', values: 0+6000x70}
      - {series: 'understudy_ticks_total{instance="ill"}', values: 0+6000x70}
      - {series: 'understudy_ticks_unrecorded_total{instance="well"}', values: 7x70}
      - {series: 'understudy_ticks_unrecorded_total{instance="ill"}', values: 0+1x70}
      - {series: 'understudy_deadlines_missed_total{instance="well"}', values: 0+30x70}
      - {series: 'understudy_deadlines_missed_total{instance="ill"}', values: 0+120x70}
      - {series: 'understudy_disk_free_bytes{instance="well"}', values: 6000000000x70}
      - {series: 'understudy_disk_free_bytes{instance="ill"}', values: 4000000000x70}
      - {series: 'understudy_queue_depth{instance="well"}', values: 5x30 0 5x38}
      - {series: 'understudy_queue_depth{instance="ill"}', values: 5x70}
      - {series: 'understudy_worker_exits_total{instance="well", cause="killed"}', values: 0+1x70}
      - {series: 'understudy_worker_exits_total{instance="ill", cause="crashed"}', values: 0+1x70}
      - {series: 'understudy_calls_refused_total{instance="well"}', values: 0+1x70}
      - {series: 'understudy_calls_refused_total{instance="ill"}', values: 0+60x70}
      - {series: 'understudy_certificate_seconds_left{instance="well"}', values: 2000000x70}
      - {series: 'understudy_certificate_seconds_left{instance="ill"}', values: 1000000x70}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples: [{labels: '{instance="ill"}', value: 8}]
